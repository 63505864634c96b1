// Top sites, the flame graph and Blame for what the address selects. While it selects nothing but a
// metric, the markup's own show instead.
import { currentAddress, onAddress, onPlace, valuesOf } from "./address.js";
import { blameOption, whenNeeded } from "./blame.js";
import { all, closest, make, one } from "./dom.js";
import { setUpFlame } from "./flame.js";
import { forgetMatches } from "./matching.js";
import { drawSelectedBlame } from "./selected_blame.js";
import { MOST_SELECTED_BOXES, drawSelectedFlame } from "./selected_flame.js";
import { captionOf, notesOn } from "./selected_notes.js";
import { drawSelectedSites } from "./selected_sites.js";
import {
  FILTER_KEYS,
  SELECTING_KEYS,
  commandLine,
  filtersOf,
  measureOf,
  spanTabs,
} from "./selection.js";
import { change } from "./navigation.js";
import { functionTotals } from "./stack_blame.js";
import { flameOf } from "./stack_flame.js";
import { sitesOf } from "./stack_sites.js";
import { sumStacks } from "./stack_sums.js";
import { stackTable } from "./stack_table.js";
import { makeTabs, metricTabs } from "./tabs.js";

/** @typedef {import("./address.js").Address} Address */
/** @typedef {import("./stack_table.js").StackData} StackData */

/**
 * @typedef {object} Selected
 * @property {import("./selection.js").Measure} measure
 * @property {import("./stack_sums.js").Filters} filters
 * @property {import("./stack_sums.js").Sums} sums
 * @property {import("./stack_sites.js").Site[]} sites
 */

const [USUAL_SITES, USUAL_ENTRIES] = [10, 15];

/** All that the figures of a selection depend on. */
export const selectionKeys = () => [...SELECTING_KEYS, "metric", "figure"];

/** @type {{key: string, selected: Selected} | undefined} */
let lastSelected;

/** The three views share it. @type {(data: StackData, address: Address) => Selected} */
export function selectedBy(data, address) {
  const key = valuesOf(address, selectionKeys());
  if (lastSelected?.key === key) return lastSelected.selected;
  const [table, measure, filters] = [
    stackTable(data),
    measureOf(data, address),
    filtersOf(address),
  ];
  const sums = sumStacks(table, measure.figuresOf(table), filters);
  lastSelected = { key, selected: { measure, filters, sums, sites: sitesOf(sums) } };
  return lastSelected.selected;
}

/** @type {(data: StackData, address: Address) => boolean} */
const isSelecting = (data, address) =>
  FILTER_KEYS.some((key) => address[key]) || measureOf(data, address).kind !== "metric";

/**
 * The tabs, the caption, the notes and the command, which stand above each view's content.
 * @param {StackData} data
 * @param {boolean} isSticky
 */
function makeHead(data, isSticky) {
  const bars = Object.entries({ metric: metricTabs(), span: spanTabs(data) })
    .filter(([, tabs]) => tabs.length > 1)
    .map(([kind, tabs]) => ({ kind, bar: makeTabs(tabs, () => {}, isSticky) }));
  const summary = make("div", "selected-summary");

  /** @type {(selected: Selected, command: string, options?: string) => void} */
  function describe(selected, command, options = "") {
    const { measure, filters, sums } = selected;
    for (const { kind, bar } of bars) bar.hidden = kind !== measure.kind;
    const caption = make("p", "caption", captionOf(selected));
    caption.dataset.value = String(sums.total.value * measure.scale);
    const line = commandLine(sums.table, command, measure, filters);
    summary.replaceChildren(
      caption,
      ...notesOn(selected).map((note) => make("p", "remark", note)),
      line ? make("p", "", make("code", "command", line + options)) : "",
    );
  }
  return { tabs: bars.map(({ bar }) => bar), summary, describe };
}

/** @type {(parameter: string, usual: number, address: Address) => [count: number, showMore: () => void]} */
function rowsWanted(parameter, usual, address) {
  const count = Number(address[parameter]) > 0 ? Math.ceil(Number(address[parameter])) : usual;
  return [count, () => change({ [parameter]: String(count * 3) }, null, true)];
}

const nothingSelected = () => make("p", "faint", "No stack of this selection holds anything.");

/** A link into the markup's own view clears what hides it. @type {(usual: HTMLElement, keys: string[]) => void} */
function revealUnder(usual, keys) {
  onPlace((address, place) => {
    if (usual.contains(place)) for (const key of keys) address[key] = undefined;
  });
}

/** @type {(data: StackData, usual: HTMLElement) => void} */
function setUpSelectedSites(data, usual) {
  const { tabs, summary, describe } = makeHead(data, false);
  const content = make("div", "");
  const view = make("div", "selected", ...tabs, summary, content);
  usual.after(view);
  revealUnder(usual, SELECTING_KEYS);
  onAddress([...selectionKeys(), "sites"], (address) => {
    usual.hidden = isSelecting(data, address);
    view.hidden = !usual.hidden;
    if (view.hidden) return content.replaceChildren();
    const selected = selectedBy(data, address);
    describe(selected, "summary");
    content.replaceChildren(
      selected.sums.total.value
        ? drawSelectedSites(selected, ...rowsWanted("sites", USUAL_SITES, address))
        : nothingSelected(),
    );
  });
}

/** @type {(data: StackData, usual: HTMLElement) => void} */
function setUpSelectedFlame(data, usual) {
  const { tabs, summary, describe } = makeHead(data, false);
  const [flame, below] = [make("div", "flame"), make("div", "")];
  const view = make("div", "selected", ...tabs, summary, flame, below);
  usual.after(view);
  revealUnder(usual, [...SELECTING_KEYS, "flip"]);
  onAddress([...selectionKeys(), "flip"], (address) => {
    usual.hidden = Boolean(address.flip) || isSelecting(data, address);
    view.hidden = !usual.hidden;
    for (const part of [flame, below]) part.replaceChildren();
    flame.style.containIntrinsicHeight = "";
    if (view.hidden) return;
    const selected = selectedBy(data, address);
    describe(selected, "tree", `${address.flip ? "" : " --top-down"} --threshold 5`);
    if (!selected.sums.total.value) return below.append(nothingSelected());
    const { drawing, remarks } = drawSelectedFlame(selected, Boolean(address.flip));
    flame.append(drawing);
    flame.style.containIntrinsicHeight = `${drawing.getAttribute("height")}px`;
    below.append(...remarks);
  });
  setUpFlame(flame);
}

/** Its entries have the same anchors as the markup's, so only one of the two is in the document.
 * @type {(data: StackData, section: HTMLElement, usual: HTMLElement) => void} */
function setUpSelectedBlame(data, section, usual) {
  const { tabs, summary, describe } = makeHead(data, true);
  const tools = make("p", "tools", blameOption("own", "Sort by what each allocates itself"));
  const body = make("div", "");
  const view = make(
    "div",
    "selected",
    summary,
    make("div", "blame-controls", ...tabs, tools),
    body,
  );
  const keys = [...selectionKeys(), "search", "own", "entries"];
  /** @type {{values: string, showPlace: (anchor: string | undefined) => void} | undefined} */
  let drawn;

  /** @param {Address} address */
  function drawEntries(address) {
    const values = valuesOf(address, keys);
    if (drawn?.values !== values) {
      const selected = selectedBy(data, address);
      const blame = drawSelectedBlame(
        selected,
        address,
        ...rowsWanted("entries", USUAL_ENTRIES, address),
      );
      describe(selected, "blame");
      body.replaceChildren(...blame.content);
      drawn = { values, showPlace: blame.showPlace };
    }
    drawn.showPlace(address.place);
  }

  /** @param {Address} address */
  function draw(address) {
    const [shown, other] = isSelecting(data, address) ? [view, usual] : [usual, view];
    if (shown === usual && usual.isConnected) return;
    if (other.isConnected) other.replaceWith(shown);
    forgetMatches();
    if (shown === view) drawEntries(address);
    else usual.dispatchEvent(new Event("shown"));
    one(".target", shown)?.classList.remove("target");
    closest(document.getElementById(address.place ?? ""), ".blame tbody")?.classList.add("target");
  }

  onAddress([...keys, "place"], whenNeeded(section, draw));
}

/** The reader's first change would otherwise wait for the table to be unpacked, and for the engine
 * to compile the sums. @param {StackData} data */
function warmUp(data) {
  const { sums } = selectedBy(data, currentAddress());
  flameOf(sums, false, MOST_SELECTED_BOXES);
  functionTotals(sums);
}

/** @param {StackData} data */
export function setUpSelectedViews(data) {
  for (const usual of all("#top .panes")) setUpSelectedSites(data, usual);
  for (const usual of all("#flame .panes")) setUpSelectedFlame(data, usual);
  for (const section of all("#blame"))
    for (const usual of all(":scope > div", section)) setUpSelectedBlame(data, section, usual);
  addEventListener("load", () => setTimeout(warmUp, 0, data));
}
