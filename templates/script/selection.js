// What the address selects: a metric, a moment or a span, and filters named as the program's options
// are, as in #top?span=peak..end&figure=total-blocks&ignore=libz.so.1. Also the command for it.
import { nearestTo } from "./plot.js";
import { leavesOutExit, metricFigures, momentFigures, spanFigures } from "./stack_figures.js";
import { parseSpan, spanText } from "./span_ends.js";
import { chosenTab } from "./tabs.js";

/** @typedef {import("./address.js").Address} Address */
/** @typedef {import("./stack_table.js").StackData} StackData */
/** @typedef {import("./stack_table.js").StackTable} StackTable */
/** @typedef {import("./stack_table.js").CommandOption} CommandOption */
/** @typedef {import("./stack_sums.js").Filters} Filters */

/**
 * @typedef {import("./stack_table.js").Metric & {
 *   kind: "metric" | "moment" | "span",
 *   figuresOf: (table: StackTable) => import("./stack_figures.js").Figures,
 *   note?: string,
 * }} Measure
 */

/** How each filter reads before its names. @type {Record<keyof Filters, string>} */
export const FILTER_WORDS = {
  focus: "only under",
  ignore: "without",
  hide: "hiding",
  "alloc-fn": "folding",
};
export const FILTER_KEYS = /** @type {(keyof Filters)[]} */ (Object.keys(FILTER_WORDS));

/** Any of these takes Top sites, the flame graph and Blame away from what the markup has. */
export const SELECTING_KEYS = [...FILTER_KEYS, "span", "snapshot"];

/** No name that the page offers has a line break, so that separates several.
 * @param {Address} address */
export const filtersOf = (address) =>
  /** @type {Filters} */ (
    Object.fromEntries(
      FILTER_KEYS.map((key) => [key, (address[key] ?? "").split("\n").filter(Boolean)]),
    )
  );

/** @type {(data: StackData) => import("./tabs.js").Tab[]} */
export function spanTabs({ hasAllocations, hasNetRise }) {
  const labels = {
    "total-bytes": hasAllocations && "Allocated",
    "total-blocks": hasAllocations && "Blocks allocated",
    "surviving-bytes": hasNetRise && "Net rise",
    "end-bytes": "In use at its end",
  };
  return Object.entries(labels).flatMap(([key, label]) =>
    label ? { parameter: "figure", key, label } : [],
  );
}

/** @type {(data: StackData, address: Address) => Measure | undefined} */
function spanMeasure(data, address) {
  const span = parseSpan(data, address.span)?.span;
  if (!span) return undefined;
  const [from, to] = span.map((index) => data.moments[index]);
  const { key, label } = chosenTab(spanTabs(data), address);
  const exit = leavesOutExit(to) ? ", leaving out the frees at the exit," : "";
  /** @type {Record<string, string | undefined>} */
  const phrases = {
    "surviving-bytes": `of net rise by stack${exit} in`,
    "end-bytes": "in use at the end of",
  };
  return {
    kind: "span",
    name: key,
    title: label,
    phrase: `${phrases[key] ?? "allocated in"} the span from ${spanText(data, span)}`,
    unit: key === "total-blocks" ? data.blockUnit : data.byteUnit,
    scale: 1,
    options: [
      { name: "metric", word: key },
      { name: "between", word: `${from.name}..${to.name}` },
    ],
    figuresOf: (table) => spanFigures(table, key, ...span),
    note:
      key === "surviving-bytes" && exit && data.options.some(({ name }) => name === "between")
        ? "The command sees the whole run, and may find that the frees at the exit start at another moment."
        : undefined,
  };
}

/** @type {(data: StackData, address: Address) => Measure | undefined} */
function momentMeasure(data, { snapshot }) {
  const held = data.moments.filter(({ number }) => number);
  const row = snapshot && held.length ? document.getElementById(`snapshot-${snapshot}`) : null;
  const moment =
    held.find(({ number }) => number === snapshot) ??
    (row && nearestTo(held, Number(row.dataset.x) / 1e4));
  if (!moment) return undefined;
  const index = data.moments.indexOf(moment);
  return {
    kind: "moment",
    name: "live-bytes",
    title: "Live",
    phrase: `in snapshot ${moment.number}, after ${moment.text}`,
    unit: data.byteUnit,
    scale: 1,
    options: [{ name: "snapshot", word: moment.number }],
    figuresOf: (table) => momentFigures(table, index),
    note:
      moment.number === snapshot
        ? undefined
        : `This page has no stacks for snapshot ${snapshot}, so this is the nearest that has.`,
  };
}

/** @type {(data: StackData, address: Address) => Measure} */
export function measureOf(data, address) {
  const index = Math.max(
    0,
    data.metrics.findIndex(({ name }) => name === address.metric),
  );
  return (
    spanMeasure(data, address) ??
    momentMeasure(data, address) ?? {
      ...data.metrics[index],
      kind: "metric",
      figuresOf: (table) => metricFigures(table, index),
    }
  );
}

/** @param {string} word */
const shellWord = (word) =>
  /^[\w./:,+@%=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The program takes a library, and a frame without a symbol, by the name as it is shown.
 * @type {(table: StackTable, option: string, name: string) => string} */
function patternFor(table, option, name) {
  const isLiteral =
    option === "alloc-fn" ||
    table.libraries.some((subject) => table.subjects[subject] === name) ||
    /^(\?\?\?|\(inlined\) |0x\w+$|UNKNOWN\+)|\+0x[\dA-F]+$/.test(name);
  return isLiteral ? name : `^${name.replace(/[$()*+.?[\\^{|]/g, "\\$&")}$`;
}

/** Undefined if no command gives these figures.
 * @type {(table: StackTable, command: string, measure: Measure, filters: Filters) => string | undefined} */
export function commandLine(table, command, measure, filters) {
  const { commands, options: given } = table.data;
  if (!commands[command] || !measure.options.length) return undefined;
  // A second span would replace the first, and a second focus would widen it.
  const replaced = [measure.kind === "span" && "between", filters.focus.length > 0 && "focus"];
  const options = [...given.filter(({ name }) => !replaced.includes(name)), ...measure.options];
  for (const name of FILTER_KEYS)
    for (const subject of filters[name])
      options.push({ name, word: shellWord(patternFor(table, name, subject)) });
  return [
    commands[command],
    ...options.map(({ name, word }) => `--${name}${word ? ` ${word}` : ""}`),
  ].join(" ");
}
