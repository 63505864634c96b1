// Sorting a table by a column. The address has it as sort-leaks=2, or -2 for descending, with
// columns counted from 1.
import { onAddress } from "./address.js";
import { all, button, closest } from "./dom.js";
import { change } from "./navigation.js";

/** @typedef {{column: number, descending: boolean}} Order */

const collator = new Intl.Collator("en", { numeric: true });

/** @type {(row: Element, column: number) => HTMLElement | undefined} */
export const cellAt = (row, column) => /** @type {HTMLElement} */ (row.children[column]);

/** @type {(cell: HTMLElement | undefined) => number} */
export const figureOf = (cell) => Number(cell?.dataset.value ?? 0);

/** @type {(text: string | undefined, headings: HTMLElement[]) => Order | undefined} */
export function parseOrder(text, headings) {
  const column = Math.abs(Number(text)) - 1;
  return headings[column] && { column, descending: Number(text) < 0 };
}

/** @type {(heading: HTMLElement) => boolean} */
const holdsFigures = (heading) => heading.matches(".n, [data-key]");

/**
 * A sorted copy of `items`; ties keep their order.
 * @param {HTMLElement[]} items
 * @param {HTMLElement} heading
 * @param {boolean} descending
 * @param {(item: HTMLElement) => HTMLElement | undefined} cellOf
 */
export function sortedBy(items, heading, descending, cellOf) {
  const sign = descending ? -1 : 1;
  const byFigure = holdsFigures(heading);
  return items
    .map((item) => {
      const cell = cellOf(item);
      return { item, figure: figureOf(cell), text: (!byFigure && cell?.textContent) || "" };
    })
    .sort((a, b) => sign * (byFigure ? a.figure - b.figure : collator.compare(a.text, b.text)))
    .map(({ item }) => item);
}

/** Puts `rows` in that order where they stand, and spares the layout if they already are.
 * @param {HTMLElement[]} rows neighbours, in any order */
export function arrange(rows) {
  if (rows.every((row, i) => !i || row.previousElementSibling === rows[i - 1])) return;
  const members = new Set(rows);
  const first = rows.find((row) => !members.has(/** @type {HTMLElement} */ (row.previousSibling)));
  const marker = document.createTextNode("");
  first?.before(marker);
  marker.replaceWith(...rows);
}

/** @type {(headings: HTMLElement[], order: Order | undefined) => void} */
export function markOrder(headings, order) {
  for (const heading of headings) heading.ariaSort = null;
  if (order) headings[order.column].ariaSort = order.descending ? "descending" : "ascending";
}

/**
 * Turns headings into buttons that set `parameter`.
 * @param {HTMLElement[]} headings
 * @param {string} parameter
 * @param {HTMLElement} control
 * @param {(heading: HTMLElement, column: number) => boolean} [hasOrder]
 */
export function addSortButtons(headings, parameter, control, hasOrder = () => true) {
  headings.forEach((heading, column) => {
    const toggle = () => {
      const descending = heading.ariaSort
        ? heading.ariaSort === "ascending"
        : holdsFigures(heading);
      change({ [parameter]: `${descending ? "-" : ""}${column + 1}` }, control, true);
      // Blame's headings stay on the screen while it scrolls, but a new order is read from its top.
      const table = closest(heading, "table");
      const hidden = (closest(heading, "thead")?.getBoundingClientRect().top ?? 0) - (table?.getBoundingClientRect().top ?? 0);
      scrollBy(0, -hidden);
    };
    if (heading.textContent && hasOrder(heading, column))
      heading.replaceChildren(button(heading.textContent, toggle, ""));
  });
}

/** @param {HTMLElement} table */
export function setUpSorting(table) {
  const part = closest(table, "[id]") ?? document.body;
  const index = all(".sortable", part).indexOf(table);
  const parameter = `sort-${part.id}${index ? `-${index + 1}` : ""}`;
  const headings = all("thead tr > *", table);
  // A remainder, such as "(27 more sites)", stays at the end.
  const rows = all("tbody tr", table);
  const [named, rest] = [":not(.rest)", ".rest"].map((kind) => rows.filter((r) => r.matches(kind)));
  const hasOrder = (/** @type {HTMLElement} */ heading, /** @type {number} */ column) =>
    !holdsFigures(heading) || rows.some((row) => figureOf(cellAt(row, column)));
  addSortButtons(headings, parameter, table, hasOrder);
  onAddress([parameter], (address) => {
    const order = parseOrder(address[parameter], headings);
    markOrder(headings, order);
    if (!order) return arrange(rows);
    const { column, descending } = order;
    const sorted = sortedBy(named, headings[column], descending, (row) => cellAt(row, column));
    arrange([...sorted, ...rest]);
  });
}
