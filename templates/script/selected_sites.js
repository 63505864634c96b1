// Top sites under a selection.
import { amountText, counted, grouped, marginText, percentText } from "./amounts.js";
import { button, make } from "./dom.js";
import { menuButton } from "./filter_menu.js";
import { figureCell, functionLink, paintedLink, placeLink, strip } from "./selected_names.js";
import { causeOf } from "./stack_sites.js";

/** @typedef {import("./selected_views.js").Selected} Selected */
/** @typedef {import("./stack_sites.js").Site} Site */

const FRAMES_IN_A_STACK = 32;

/** In a chain of callers, a name needs no arguments to tell it from its overloads.
 * @type {(table: import("./stack_table.js").StackTable, id: number) => HTMLElement} */
function plainLink({ functions, subjects }, id) {
  const held = functions[id];
  return functionLink(
    held,
    held.name.startsWith(`${subjects[held.subject]}(`)
      ? subjects[held.subject] || undefined
      : undefined,
  );
}

/** Its frames are listed once it is opened. @type {(selected: Selected, stack: number[]) => HTMLElement} */
function stackFold({ sums: { table } }, stack) {
  const list = make("ol", "");
  const fold = make("details", "stack", make("summary", "", "most important stack"), list);
  const fill = () => {
    for (const node of stack.slice(0, FRAMES_IN_A_STACK)) {
      const place = placeLink(table, table.frames[table.frameOf[node]]);
      list.append(make("li", "", plainLink(table, table.functionOf[node]), ...place));
    }
    if (stack.length > FRAMES_IN_A_STACK)
      list.append(make("li", "", `(${counted(stack.length - FRAMES_IN_A_STACK, "more frame")})`));
  };
  fold.addEventListener("toggle", fill, { once: true });
  return fold;
}

/** @type {(selected: Selected, site: Site) => HTMLElement[]} */
function nameCells(selected, site) {
  const { table } = selected.sums;
  const held = table.functions[site.id];
  const cells = [
    make("td", "name", ...paintedLink(held)),
    make("td", "where"),
    make("td", "aside called-from"),
  ];
  if (!held.isCode) return cells;
  const { frame, otherLines, callers, otherCallers, stack } = causeOf(selected.sums, site);
  if (held.subject) cells[0].append(menuButton(held.name, () => held));
  cells[1].append(...placeLink(table, frame), otherLines ? ` +${counted(otherLines, "line")}` : "");
  for (const id of callers) cells[2].append(plainLink(table, id), " ");
  if (otherCallers) cells[2].append(`and ${counted(otherCallers, "other")} `);
  if (stack.length > 1) cells[2].append(stackFold(selected, stack));
  return cells;
}

/** @type {(selected: Selected, amount: import("./stack_sums.js").Amount, paint?: import("./stack_table.js").Paint) => HTMLElement[]} */
function amountCells({ sums: { total, figures }, measure }, amount, paint) {
  const share = amount.value / total.value;
  const cells = [
    figureCell("n share", share, percentText(share), strip("bar", 72, share, paint)),
    figureCell("n", amount.value * measure.scale, amountText(amount.value, measure)),
  ];
  if (figures.variances) cells.push(make("td", "n faint", marginText(amount)));
  if (figures.blocks) cells.push(figureCell("n", amount.blocks, grouped(amount.blocks)));
  return cells;
}

/** The `count` largest of the program's own sites, then the rest of those, then what is no code.
 * @type {(selected: Selected, count: number, showMore: () => void) => HTMLElement} */
export function drawSelectedSites(selected, count, showMore) {
  const { table, figures } = selected.sums;
  const sites = selected.sites.filter(({ value }) => value);
  const code = sites.filter(({ id }) => table.functions[id].isCode);
  const cellsOf = (/** @type {Site} */ site) => [
    ...amountCells(selected, site, table.functions[site.id].paint),
    ...nameCells(selected, site),
  ];
  const rest = code.slice(code.length === count + 1 ? code.length : count);
  const rows = code
    .slice(0, code.length - rest.length)
    .map((site) => make("tr", "", ...cellsOf(site)));
  if (rest.length) {
    const [value, blocks, variance] = /** @type {const} */ (["value", "blocks", "variance"]).map(
      (key) => rest.reduce((sum, site) => sum + site[key], 0),
    );
    const name = make(
      "td",
      "name faint",
      `(${counted(rest.length, "more site")}) `,
      button("Show more", showMore),
    );
    const empty = [make("td", "where"), make("td", "aside")];
    rows.push(
      make("tr", "rest", ...amountCells(selected, { value, blocks, variance }), name, ...empty),
    );
  }
  for (const site of sites)
    if (!table.functions[site.id].isCode) rows.push(make("tr", "", ...cellsOf(site)));

  const titles = [
    "Share",
    selected.measure.title,
    figures.variances && "Margin",
    figures.blocks && "Blocks",
  ];
  const headings = [...titles, "Site", "Where", "Called from"]
    .filter((title) => title !== undefined)
    .map((title, i) => make("th", rows[0].children[i].className.replace("faint", ""), title));
  // On a phone the headings give way, and each cell carries its own.
  for (const row of rows)
    [...row.cells].forEach((cell, i) => {
      if (cell.textContent && !cell.matches(".name, .where"))
        cell.dataset.title = headings[i].textContent ?? "";
    });
  const head = make("thead", "", make("tr", "", ...headings));
  const scroller = make(
    "div",
    "scroller",
    make("table", "searchable cards", head, make("tbody", "", ...rows)),
  );
  scroller.tabIndex = 0;
  return scroller;
}
