// The blame table: which metric it shows, the order of its entries, and the order in each entry.
import { currentAddress, onAddress } from "./address.js";
import { all, closest, make, one } from "./dom.js";
import { matchesOf } from "./matching.js";
import { change } from "./navigation.js";
import { tellHidden } from "./search.js";
import { addSortButtons, arrange, cellAt, figureOf } from "./sorting.js";
import { markOrder, parseOrder, sortedBy } from "./sorting.js";
import { chosenTab, makeTabs, metricTabs } from "./tabs.js";

/** @typedef {import("./address.js").Address} Address */

const ENTRIES_LAID_OUT_AT_ONCE = 20;

/** A checkbox that is ticked while the address has `parameter`.
 * @type {(parameter: string, label: string) => HTMLElement} */
export function blameOption(parameter, label) {
  const box = make("input", "");
  box.type = "checkbox";
  box.addEventListener("change", () =>
    change({ [parameter]: box.checked ? "1" : undefined, "sort-blame": undefined }),
  );
  onAddress([parameter], (address) => (box.checked = Boolean(address[parameter])));
  return make("label", "", box, ` ${label}`);
}

/** Callers and callees go by the shown metric, and one that has none of it is faint.
 * @type {(sides: HTMLElement[][], heading: HTMLElement, column: number) => void} */
function orderNeighbours(sides, heading, column) {
  for (const rows of sides) {
    for (const row of rows) row.classList.toggle("nil", !figureOf(cellAt(row, column)));
    if (rows.length > 1) arrange(sortedBy(rows, heading, true, (row) => cellAt(row, column)));
  }
}

/** Lets the browser skip the layout of an entry that is off the screen, by telling it about how high
 * that is. Hundreds of entries would otherwise take most of the time of every change.
 * @param {HTMLElement} entry */
export function layOutLazily(entry) {
  const [ROW_HEIGHT, SHARE_HEIGHT] = [21.5, 18];
  entry.classList.add("lazy");
  entry.style.containIntrinsicHeight = `auto ${SHARE_HEIGHT + ROW_HEIGHT * entry.childElementCount}px`;
}

/** What has still to be drawn. @type {Set<(address: Address) => void>} */
const waitingDraws = new Set();

/** Blame comes last in the page, so while it is off the screen, it can wait until the rest has been
 * painted. A search and a link to a function need its entries at once.
 * @type {(section: HTMLElement, draw: (address: Address) => void) => (address: Address) => void} */
export function whenNeeded(section, draw) {
  let isInSight = true; // until the observer has looked
  new IntersectionObserver(
    (changes) => (isInSight = changes[changes.length - 1].isIntersecting),
  ).observe(section);
  function catchUp() {
    for (const waiting of waitingDraws) waiting(currentAddress());
    waitingDraws.clear();
    section.ariaBusy = null;
  }
  return ({ search, place = "" }) => {
    waitingDraws.add(draw);
    section.ariaBusy = "true";
    if (isInSight || search || place === section.id || place.startsWith("f-")) catchUp();
    else requestAnimationFrame(() => setTimeout(catchUp));
  };
}

/** @param {HTMLElement} table */
export function setUpBlame(table) {
  const headings = all("thead th", table);
  const entries = all("tbody", table);
  const sides = entries.flatMap((entry) =>
    [".caller:not(.rest)", ".callee:not(.rest)"].map((side) => all(side, entry)),
  );
  entries.slice(ENTRIES_LAID_OUT_AT_ONCE).forEach(layOutLazily);
  const tabs = metricTabs();
  const controls = make("div", "blame-controls");
  const tools = make("p", "tools", blameOption("own", "Sort by what each allocates itself"));
  table.before(controls);
  controls.append(tools);
  if (tabs.length > 1) {
    controls.prepend(makeTabs(tabs, () => {}, true));
    tools.append(blameOption("all-metrics", "All metrics side by side"));
  }
  addSortButtons(headings, "sort-blame", controls);

  let orderedColumn = 1;
  const lines = all(".line[data-metrics]", table);

  /** @param {Address} address */
  function draw(address) {
    if (!table.isConnected) return;
    const key = tabs.length ? chosenTab(tabs, address).key : "";
    for (const line of lines)
      line.hidden = !address["all-metrics"] && !line.dataset.metrics?.split(" ").includes(key);
    const column = Math.max(
      1,
      headings.findIndex((heading) => heading.dataset.key === key),
    );
    table.dataset.column = headings[column].dataset.column;
    table.classList.toggle("one-metric", !address["all-metrics"]);
    if (column !== orderedColumn) orderNeighbours(sides, headings[column], column);
    orderedColumn = column;

    // The markup's own order is that of the first metric, or of names under --sort name.
    const chosen = parseOrder(address["sort-blame"], headings);
    const order = chosen ?? (column > 1 || address.own ? { column, descending: true } : undefined);
    let sorted = entries;
    if (order)
      sorted = sortedBy(entries, headings[order.column], order.descending, (entry) => {
        const row = one(address.own && order.column ? ".self" : ".function", entry);
        return row ? cellAt(row, order.column) : undefined;
      });
    const { query, ranks } = matchesOf(address.search);
    const rankOf = (/** @type {HTMLElement} */ entry) => ranks.get(entry.id) ?? Number.MAX_VALUE;
    if (query && !chosen) sorted = sorted.toSorted((a, b) => rankOf(a) - rankOf(b));
    for (const entry of entries) entry.hidden = query !== "" && !ranks.has(entry.id);
    markOrder(headings, query && !chosen ? undefined : order);
    arrange(sorted);
    tellHidden(table, query, query ? ranks.size : entries.length, entries.length);
  }
  const section = closest(table, "section");
  const isSlow = section && entries.length > ENTRIES_LAID_OUT_AT_ONCE;
  onAddress(
    ["metric", "all-metrics", "own", "sort-blame", "search"],
    isSlow ? whenNeeded(section, draw) : draw,
  );
  // Under a selection the table is out of the document, and misses changes of the address.
  table.parentElement?.addEventListener("shown", () => draw(currentAddress()));
}
