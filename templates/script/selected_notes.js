// What a selection's views say about their figures: what they count, and where they are not exact.
import { amountText, grouped, marginText, percentText } from "./amounts.js";
import { FILTER_KEYS, FILTER_WORDS } from "./selection.js";

/** @typedef {import("./selected_views.js").Selected} Selected */

/** "1.45 MiB at the peak, only under load_index, without libz.so.1". @param {Selected} selected */
export function captionOf({ sums, measure, filters }) {
  const size = `${amountText(sums.total.value, measure)} ${marginText(sums.total)}`.trim();
  const parts = FILTER_KEYS.filter((key) => filters[key].length).map(
    (key) => `${FILTER_WORDS[key]} ${filters[key].join(key === "focus" ? " or " : " and ")}`,
  );
  const { caveat } = sums.table.data;
  return [`${size} ${measure.phrase}`, ...parts].join(", ") + (caveat ? `; ${caveat}` : "");
}

/** @param {Selected} selected */
function cutNote({ sums: { table, figures, cut }, measure }) {
  if (!cut) return undefined;
  const { stacks, wholeStacks } = table.data;
  const whole = figures.values.reduce((sum, value) => sum + value, 0);
  const amount =
    figures.cutBound === undefined
      ? `have ${amountText(cut, measure)}, or ${percentText(cut / whole)} of the unfiltered total`
      : `rose by at most ${amountText(cut, measure)}`;
  return (
    `To stay small, this page holds only the ${grouped(wholeStacks)} largest of ${grouped(stacks)} stacks in full. ` +
    `The others ${amount}, so a figure here can be off by that much. A report made with --threshold 0 holds all.`
  );
}

/** @param {Selected} selected */
function foldingNote({ sums, measure, filters }) {
  const changesStacks = filters.hide.length + filters["alloc-fn"].length > 0;
  if (changesStacks && sums.table.data.options.some(({ name }) => name === "depth"))
    return "This report has only the innermost frames of each stack, so the command may find further callers and sites.";
  if (filters["alloc-fn"].length)
    return "The total does not depend on folding, but the sites may: the command looks anew for wrappers around the folded function.";
  if (!sums.doubtful) return undefined;
  return `The command may give up to ${amountText(sums.doubtful, measure)} to other sites, since it also weighs frames that this page lacks.`;
}

/** @type {(selected: Selected) => string[]} */
export function notesOn(selected) {
  const { sums, measure, filters } = selected;
  const { data, subjects } = sums.table;
  const unknown = FILTER_KEYS.flatMap((key) => filters[key]).filter(
    (name) => !subjects.includes(name),
  );
  const isRefocused = filters.focus.length > 0 && data.options.some(({ name }) => name === "focus");
  const isFiltered = filters.focus.length + filters.ignore.length > 0;
  const notes = [
    ...unknown.map((name) => `This page has no function or library named “${name}”.`),
    measure.note,
    !measure.options.length &&
      "This is the moment of the report's own peak, which no command can name.",
    cutNote(selected),
    foldingNote(selected),
    isFiltered &&
      measure.name === "peak-bytes" &&
      "This is what these stacks held when the whole heap was largest; at another time they may have held more.",
    isRefocused &&
      "This report holds only the stacks of its own --focus, and the command also counts those outside it.",
    data.hasBaseline && "Changes from the baseline are not shown in this view.",
  ];
  return notes.filter((note) => typeof note === "string");
}
