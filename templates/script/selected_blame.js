// Blame under a selection. It has the largest functions, or those that a search matches, and any
// other gets its entry when a link leads to it.
import { counted, grouped, marginText, percentText, roundedText } from "./amounts.js";
import { layOutLazily } from "./blame.js";
import { button, make } from "./dom.js";
import { menuButton } from "./filter_menu.js";
import { NO_MATCH, rankName, rankPlace } from "./matching.js";
import { anchorOf, figureCell, paintedLink, placeLink, placeText } from "./selected_names.js";
import { blameOf, functionTotals } from "./stack_blame.js";

/** @typedef {import("./selected_views.js").Selected} Selected */
/** @typedef {import("./stack_sums.js").Amount} Amount */

/** How many callers or callees an entry names: the one that the address names has more. */
const [NAMED_NEIGHBOURS, NAMED_AT_THE_PLACE] = [4, 40];
const LINES_IN_AN_ENTRY = 3;

/** @type {(selected: Selected, value: number) => string} */
const exactText = ({ measure }, value) =>
  measure.name === "spacetime" ? roundedText(value * measure.scale) : grouped(value);

/** @type {(selected: Selected, className: string, first: HTMLElement, amount: Amount) => HTMLTableRowElement} */
function blameRow(selected, className, first, { value, blocks }) {
  const row = make(
    "tr",
    className,
    first,
    figureCell("m0", value * selected.measure.scale, exactText(selected, value)),
  );
  if (selected.sums.figures.blocks) row.append(figureCell("m0 b", blocks, grouped(blocks)));
  return row;
}

/** @type {(selected: Selected, side: "caller" | "callee", shares: import("./stack_sums.js").Share[], total: Amount, most: number) => HTMLElement[]} */
function neighbourRows(selected, side, shares, total, most) {
  const cell = (/** @type {(Node | string)[]} */ ...name) =>
    make("td", "", make("i", "", side === "caller" ? "called by " : "calls "), ...name);
  const rest = shares.slice(shares.length === most + 1 ? shares.length : most);
  const rows = shares
    .slice(0, shares.length - rest.length)
    .map((share) =>
      blameRow(
        selected,
        side,
        cell(...paintedLink(selected.sums.table.functions[share.id])),
        share,
      ),
    );
  if (!rest.length) return rows;
  // Under recursion one block passes along several calls, so their sum stops at the total.
  const [value, blocks] = /** @type {const} */ (["value", "blocks"]).map((key) =>
    Math.min(
      total[key],
      rest.reduce((sum, share) => sum + share[key], 0),
    ),
  );
  const name = make("span", "faint", `(${counted(rest.length, "more function")})`);
  return [...rows, blameRow(selected, `${side} rest`, cell(name), { value, blocks, variance: 0 })];
}

/** @type {(selected: Selected, id: number, most: number) => HTMLElement} */
function blameEntry(selected, id, most) {
  const { table } = selected.sums;
  const held = table.functions[id];
  const { total, callers, callees, lines } = blameOf(selected.sums, id);
  const frames = lines.map((line) => table.frames[line.id]).filter(({ place }) => place);
  const heading = make("th", "", ...paintedLink(held));
  heading.scope = "rowgroup";
  if (held.subject) heading.append(menuButton(held.name, () => held));
  for (const frame of frames.slice(0, LINES_IN_AN_ENTRY))
    heading.append(...placeLink(table, frame));
  if (frames.length > LINES_IN_AN_ENTRY)
    heading.append(
      make("span", "times", `and ${counted(frames.length - LINES_IN_AN_ENTRY, "other line")}`),
    );
  if (!total.value && !total.blocks)
    heading.append(make("span", "times", "has nothing in this selection"));
  const row = blameRow(selected, "function", heading, total);
  if (total.variance) row.cells[1].append(make("small", "margin", marginText(total)));
  if (total.value)
    row.cells[1].append(make("small", "", percentText(total.value / selected.sums.total.value)));

  const entry = make("tbody", "", row, ...neighbourRows(selected, "caller", callers, total, most));
  const own = selected.sites.find((site) => site.id === id);
  const itself = make("td", "", make("i", "", "allocates "), make("span", "faint", "itself"));
  if (own) entry.append(blameRow(selected, "self", itself, own));
  entry.append(...neighbourRows(selected, "callee", callees, total, most));
  layOutLazily(entry);
  entry.id = anchorOf(held);
  entry.dataset.name = table.subjects[held.subject] || held.name;
  entry.dataset.places = frames.map((frame) => placeText(table, frame)).join("|");
  return entry;
}

/** The functions that hold anything and match the search, the best or largest first.
 * @type {(selected: Selected, query: string, byOwn: boolean) => number[]} */
function rankedFunctions({ sums, sites }, query, byOwn) {
  const { functions, frames, subjects } = sums.table;
  const totals = functionTotals(sums);
  const own = new Float64Array(functions.length);
  if (byOwn) for (const { id, value } of sites) own[id] = value;
  const ranks = functions.map(({ name, subject }) =>
    query ? rankName(subjects[subject] || name, query) : 0,
  );
  for (const frame of query ? frames : [])
    if (frame.place && totals[frame.owner])
      ranks[frame.owner] = Math.min(
        ranks[frame.owner],
        rankPlace(placeText(sums.table, frame), query),
      );
  return [...functions.keys()]
    .filter((id) => totals[id] && ranks[id] !== NO_MATCH)
    .sort((a, b) => ranks[a] - ranks[b] || own[b] - own[a] || totals[b] - totals[a]);
}

/** @type {(selected: Selected) => HTMLElement} */
function blameTable(selected) {
  const { measure, sums } = selected;
  const headings = [
    make("th", "", "Function"),
    make("th", "m0", measure.title + (measure.unit === "bytes" ? " (B)" : "")),
  ];
  if (sums.figures.blocks) headings.push(make("th", "m0 b", sums.table.data.blockUnit));
  for (const heading of headings) heading.scope = "col";
  const table = make("table", "blame one-metric", make("thead", "", make("tr", "", ...headings)));
  const groupsIn = (/** @type {string} */ text) => String((text.length >> 2) + 1);
  table.dataset.column = "0";
  table.dataset.valueGroups = groupsIn(exactText(selected, sums.total.value));
  table.dataset.blockGroups = groupsIn(grouped(sums.total.blocks));
  return table;
}

/**
 * `showPlace` gives the function with that anchor its entry in full.
 * @param {Selected} selected
 * @param {import("./address.js").Address} address
 * @param {number} count of entries
 * @param {() => void} showMore
 */
export function drawSelectedBlame(selected, address, count, showMore) {
  const query = address.search?.trim() ?? "";
  const ranked = rankedFunctions(selected, query, Boolean(address.own));
  const table = blameTable(selected);
  const entries = new Map(
    ranked.slice(0, count).map((id) => [id, blameEntry(selected, id, NAMED_NEIGHBOURS)]),
  );
  table.append(...entries.values());
  const footer = make("p", "remark");
  if (ranked.length > count)
    footer.append(
      `The first ${count} of ${counted(ranked.length, "function")}; a link or a search leads to any other. `,
      button("Show more", showMore),
    );
  else if (!ranked.length && query) footer.append(`Nothing here matches “${query}”.`);

  const shownInFull = new Set();
  /** @param {string | undefined} anchor */
  function showPlace(anchor) {
    const id = anchor?.startsWith("f-")
      ? selected.sums.table.functions.findIndex((held) => anchorOf(held) === anchor)
      : -1;
    if (id < 0 || shownInFull.has(id)) return;
    const entry = blameEntry(selected, id, NAMED_AT_THE_PLACE);
    const rank = ranked.indexOf(id);
    const next = rank < 0 ? undefined : ranked.slice(rank).find((other) => entries.has(other));
    table.insertBefore(entry, entries.get(next ?? -1) ?? null);
    entries.get(id)?.remove();
    entries.set(id, entry);
    shownInFull.add(id);
  }
  return { content: [table, footer], showPlace };
}
