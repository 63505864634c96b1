// The figures of a span, as a table of sites and as a flame graph. present/report/span_tracks.h
// describes the tracks. Sums are shown to the byte, since only the program rounds sizes.
import { make, makeSvg } from "./dom.js";

/** @typedef {{total: number, bySite: number[], byBox: number[]}} Sums */

const LISTED_SPAN_SITES = 10;
const BOX_HEIGHT = 22;
const NARROWEST_BOX = 0.001;

const digits = new Intl.NumberFormat("en-US");
const percent = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 1 });

/** @param {number} bytes */
export const exactBytes = (bytes) => `${digits.format(bytes)} B`;

/** @type {Map<HTMLElement, number[][]>} */
const parsedTracks = new Map();

/** @type {(figure: HTMLElement, span: [number, number], sites: number, boxes: number) => Sums} */
export function sumTracks(figure, [from, to], sites, boxes) {
  const { tracks = "", fromStart } = figure.dataset;
  const parsed =
    parsedTracks.get(figure) ?? tracks.split(";").map((track) => track.split(" ").map(Number));
  parsedTracks.set(figure, parsed);
  const first = fromStart === undefined ? from + 1 : 0;
  const sums = { total: 0, bySite: Array(sites).fill(0), byBox: Array(boxes).fill(0) };
  for (const track of parsed) {
    let bytes = 0;
    for (let i = 2; track[i] <= to; i += 2) if (track[i] >= first) bytes += track[i + 1];
    if (bytes <= 0) continue;
    const [site, box] = track;
    if (site >= 0) sums.total += bytes;
    if (site >= 0) sums.bySite[site] += bytes;
    if (box >= 0) sums.byBox[box] += bytes;
  }
  return sums;
}

/** @type {(className: string, title: string, ...content: (Node | string)[]) => HTMLElement} */
function titledCell(className, title, ...content) {
  const cell = make("td", className, ...content);
  cell.dataset.title = title;
  return cell;
}

/** @type {(name: (Node | string)[], bytes: number, total: number, title: string) => HTMLElement} */
function spanSiteRow(name, bytes, total, title) {
  const cell = make("td", "name", ...name);
  const filled = makeSvg("rect", { width: `${(100 * bytes) / total}%`, height: "10" });
  const colour = cell.querySelector(".swatch rect")?.getAttribute("fill");
  if (colour) filled.setAttribute("fill", colour);
  const bar = makeSvg("svg", { class: "bar", width: "72", height: "10", "aria-hidden": "true" }, filled);
  const share = titledCell("n share", "Share", percent.format(bytes / total), bar);
  return make("tr", "", share, titledCell("n", title, exactBytes(bytes)), cell);
}

/** @type {(sites: HTMLElement[], sums: Sums, title: string) => HTMLElement[]} */
export function listSpanSites(sites, { total, bySite }, title) {
  if (!total) return [];
  const listed = sites
    .map((site, i) => ({ site, bytes: bySite[i] }))
    .filter(({ bytes }) => bytes)
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, LISTED_SPAN_SITES);
  const rows = listed.map(({ site, bytes }) =>
    spanSiteRow([...site.cloneNode(true).childNodes], bytes, total, title),
  );
  const rest = listed.reduce((left, { bytes }) => left - bytes, total);
  if (rest) rows.push(spanSiteRow([make("span", "faint", "(other sites)")], rest, total, title));
  const headings = [make("th", "n share", "Share"), make("th", "n", title), make("th", "name", "Site")];
  const head = make("thead", "", make("tr", "", ...headings));
  return [make("div", "scroller", make("table", "searchable cards", head, make("tbody", "", ...rows)))];
}

/** @typedef {{source: HTMLElement, level: number, bytes: number, callees: SpanBox[]}} SpanBox */

/** The root, with each box's bytes added to those of its callers.
 * @type {(sources: HTMLElement[], byBox: number[]) => SpanBox} */
function spanTree(sources, byBox) {
  /** @type {SpanBox[]} */
  const path = [];
  sources.forEach((source, i) => {
    const box = { source, level: Number(source.dataset.level), bytes: 0, callees: [] };
    path.length = box.level;
    path.at(-1)?.callees.push(box);
    path.push(box);
    if (byBox[i]) for (const caller of path) caller.bytes += byBox[i];
  });
  return path[0];
}

/** The same markup as the program writes for a flame graph.
 * @type {(sources: HTMLElement[], sums: Sums) => SVGElement[]} */
export function drawSpanFlame(sources, { total, byBox }) {
  if (!total) return [];
  const drawing = makeSvg("svg", { class: "drawing", width: "100%", "font-size": "12", role: "group" });
  let levels = 0;

  /** @type {(box: SpanBox, start: number) => void} */
  function draw({ source, level, bytes, callees }, start) {
    if (bytes < total * NARROWEST_BOX) return;
    const { link, fill = "", ink = "" } = source.dataset;
    const name = source.textContent ?? "";
    const figures = `${exactBytes(bytes)}, ${percent.format(bytes / total)}`;
    const [x, width] = [start, bytes].map((part) => `${(100 * part) / total}%`);
    const [y, height] = [level * BOX_HEIGHT, BOX_HEIGHT - 1].map(String);
    drawing.append(
      makeSvg(
        link ? "a" : "g",
        { ...(link && { href: link }), class: source.className, "data-name": name, "data-figures": figures },
        makeSvg("title", {}, `${name} · ${figures}`),
        makeSvg("svg", { x, y, width, height, fill: ink }, makeSvg("rect", { width: "100%", height: "100%", fill })),
      ),
    );
    levels = Math.max(levels, level + 1);
    for (const callee of callees.toSorted((a, b) => b.bytes - a.bytes)) {
      draw(callee, start);
      start += callee.bytes;
    }
  }

  draw(spanTree(sources, byBox), 0);
  drawing.setAttribute("height", String(levels * BOX_HEIGHT));
  drawing.ariaLabel = "Flame graph of the span";
  return [drawing];
}
