// A span of the run, as span=FROM..TO in the address: its controls, and what it shows in place of
// the top sites and the flame graph.
import { onAddress, onPlace } from "./address.js";
import { all, button, closest, make, one } from "./dom.js";
import { setUpFlame } from "./flame.js";
import { change } from "./navigation.js";
import { nearestTo, placeInPlot } from "./plot.js";
import { drawSpanFlame, exactBytes, listSpanSites, sumTracks } from "./span_figures.js";
import { chosenTab, makeTabs } from "./tabs.js";

/** A moment at which a span can start or end. @typedef {{moment: string, text: string, x: number}} Stop */
/** Indexes of two stops, the earlier first. @typedef {[number, number]} Span */

const SHORTEST_DRAG_PIXELS = 6;

/** @type {(stops: Stop[], text: string | undefined) => Span | undefined} */
function parseSpan(stops, text) {
  const [from, to] = (text ?? "")
    .split("..")
    .map((wanted) => stops.findIndex(({ moment }) => moment === wanted));
  return from >= 0 && from < to ? [from, to] : undefined;
}

/** @type {(stops: Stop[], span: Span) => string | undefined} */
const formatSpan = (stops, [from, to]) =>
  from < to ? `${stops[from].moment}..${stops[to].moment}` : undefined;

/** @type {(plot: HTMLElement, stops: Stop[], preview: (span: Span) => void, choose: (span: Span) => void) => void} */
function selectByDragging(plot, stops, preview, choose) {
  /** @type {PointerEvent | undefined} */
  let start;
  /** @type {Span | undefined} */
  let dragged;
  /** @param {PointerEvent} event */
  const stopAt = (event) => stops.indexOf(nearestTo(stops, placeInPlot(plot, event)));

  plot.addEventListener("dragstart", (event) => event.preventDefault());
  plot.addEventListener("pointerdown", (event) => {
    start = event.button ? undefined : event;
    dragged = undefined;
  });
  plot.addEventListener("pointermove", (event) => {
    if (!start || !event.buttons) return;
    if (!dragged && Math.abs(event.clientX - start.clientX) < SHORTEST_DRAG_PIXELS) return;
    plot.setPointerCapture(event.pointerId);
    const ends = [stopAt(start), stopAt(event)];
    dragged = [Math.min(...ends), Math.max(...ends)];
    preview(dragged);
  });
  for (const type of ["pointerup", "pointercancel"])
    plot.addEventListener(type, () => {
      if (start && dragged) choose(dragged);
      start = undefined;
    });
  // The click that ends a drag picks no snapshot.
  plot.addEventListener("click", (event) => dragged && event.preventDefault(), { capture: true });
}

/** Two sliders, and a shade over each chart. @type {(section: HTMLElement, stops: Stop[]) => void} */
function setUpSpanControls(section, stops) {
  /** @type {Span} */
  const whole = [0, stops.length - 1];
  const plots = all(".plot", section);
  const shades = plots.map((plot) => plot.appendChild(make("div", "span-shade")));
  const sliders = whole.map(() => make("input", ""));
  const status = make("span", "span-status");
  const controls = make(
    "p",
    "tools span-controls",
    make("label", "", "From ", sliders[0]),
    make("label", "", "To ", sliders[1]),
    status,
  );
  one(".panes", section)?.after(controls);

  /** @param {Span | undefined} span */
  function preview(span) {
    const ends = span ?? whole;
    const [from, to] = ends.map((index) => stops[index]);
    sliders.forEach((slider, i) => {
      slider.value = String(ends[i]);
      slider.ariaValueText = stops[ends[i]].text;
    });
    for (const shade of shades) {
      shade.hidden = !span;
      shade.style.left = `${100 * from.x}%`;
      shade.style.width = `${100 * (to.x - from.x)}%`;
    }
    if (!span)
      return status.replaceChildren(make("span", "faint hint", "Or drag over the chart to select a span."));
    const link = make("a", "", "Its sites");
    link.href = "#top";
    const clear = button("Whole run", () => change({ span: undefined }, controls));
    return status.replaceChildren(make("b", "", `${from.text} to ${to.text}`), link, clear);
  }

  /** @type {(span: Span, replaces?: boolean) => void} */
  function choose(span, replaces = false) {
    const text = formatSpan(stops, span);
    change({ span: text }, controls, replaces);
    preview(text ? span : undefined);
  }

  sliders.forEach((slider, moved) => {
    Object.assign(slider, { type: "range", min: 0, max: whole[1] });
    /** One end pushes the other along, so that a span is never empty. @returns {Span} */
    const read = () => {
      const [from, to] = sliders.map((each) => each.valueAsNumber);
      const start = moved ? Math.max(0, Math.min(from, to - 1)) : Math.min(from, whole[1] - 1);
      return [start, Math.max(to, start + 1)];
    };
    slider.addEventListener("input", () => preview(read()));
    slider.addEventListener("change", () => choose(read(), location.hash.includes("span=")));
  });
  for (const plot of plots) selectByDragging(plot, stops, preview, choose);
  onAddress(["span"], ({ span }) => preview(parseSpan(stops, span)));
}

/** @param {HTMLElement} data */
export function setUpSpan(data) {
  const section = closest(data, "section");
  const stops = all(".span-stops > *", data).map(({ dataset, textContent }) => ({
    moment: dataset.moment ?? "",
    text: textContent ?? "",
    x: Number(dataset.x) / 1e4,
  }));
  const figures = all(".span-figures > *", data);
  const [sites, boxes] = [all(".span-sites > *", data), all(".span-boxes > *", data)];
  const tabs = figures.map(({ dataset, textContent }) => ({
    parameter: "figure",
    key: dataset.metric ?? "",
    label: textContent ?? "",
  }));
  const [table, flame] = [make("div", ""), make("div", "flame")];
  const parts = Object.entries({ top: table, flame }).map(([id, content]) => {
    const [caption, command] = [make("p", "caption"), make("code", "command")];
    const view = make("div", "span-view", caption, content, make("p", "", command));
    const usual = one(`#${id} .panes`);
    if (tabs.length > 1) view.prepend(makeTabs(tabs, () => {}));
    usual?.after(view);
    return { usual, view, caption, command };
  });
  if (section) setUpSpanControls(section, stops);

  onPlace((address, place) => {
    if (parts.some(({ usual }) => usual?.contains(place))) address.span = undefined;
  });
  onAddress(["span", "figure"], (address) => {
    const span = parseSpan(stops, address.span);
    for (const { usual, view } of parts) {
      if (usual) usual.hidden = Boolean(span);
      view.hidden = !span;
    }
    if (!span) return;
    const figure = figures[tabs.indexOf(chosenTab(tabs, address))];
    const sums = sumTracks(figure, span, sites.length + 1, boxes.length);
    const [from, to] = span.map((index) => stops[index].text);
    const caveat = data.dataset.caveat ? `; ${data.dataset.caveat}` : "";
    const text = `${exactBytes(sums.total)} ${figure.dataset.phrase} the span from ${from} to ${to}`;
    for (const { view, caption, command } of parts) {
      const clear = button("Whole run", () => change({ span: undefined }, closest(view, "section")));
      caption.replaceChildren(`${text}${caveat} `, clear);
      command.textContent = `${figure.dataset.command} ${address.span}`;
    }
    table.replaceChildren(...listSpanSites(sites, sums, figure.textContent ?? ""));
    flame.replaceChildren(...drawSpanFlame(boxes, sums));
  });
  setUpFlame(flame);
}
