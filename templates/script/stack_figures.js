// The figure of each entry of the table under a metric, at a moment, or over a span.
import { ENTRY, unpack } from "./stack_table.js";

/** @typedef {import("./stack_table.js").StackTable} StackTable */

/**
 * @typedef {object} Figures
 * @property {Float64Array} values by entry, as are the next two
 * @property {Float64Array} [blocks]
 * @property {Float64Array} [variances] of sampled values
 * @property {number} [cutBound] the most that the cut stacks can have, if their entries show less
 */

/** @type {Map<string, Float64Array>} */
const unpackedColumns = new Map();

/** Adds a column to `sums`. The layout is in stack_data.c.
 * @type {(table: StackTable, name: string, sums: Float64Array) => Float64Array} */
function addColumn(table, name, sums) {
  const pairs = unpackedColumns.get(name) ?? unpack(table.data.columns[name] ?? "");
  const hasSteps = name.startsWith("live");
  unpackedColumns.set(name, pairs);
  for (let at = 0, entry = 0; at < pairs.length; at += 2, entry++) {
    const number = pairs[at + 1];
    entry += pairs[at];
    sums[entry] += !hasSteps ? number : number % 2 ? -(number + 1) / 2 : number / 2;
  }
  return sums;
}

/** The sum of the columns from `first` to `last`.
 * @type {(table: StackTable, kind: string, first: number, last: number) => Float64Array} */
function sumColumns(table, kind, first, last) {
  const sums = new Float64Array(table.entries.length);
  for (let index = first; index <= last; index++) addColumn(table, `${kind}${index}`, sums);
  return sums;
}

/** @type {(table: StackTable, kind: string, index: number) => Float64Array | undefined} */
const optionalColumn = (table, kind, index) =>
  `${kind}${index}` in table.data.columns ? sumColumns(table, kind, index, index) : undefined;

/** @type {(table: StackTable, values: Float64Array) => Figures} */
const byteFigures = (table, values) => ({
  values,
  variances: optionalColumn(table, "byteVariances", 0)?.map((each, entry) => each * values[entry]),
});

/** The variance of each value, as lib/model/sampling.c derives it from the mean size of a block.
 * @type {(table: StackTable, values: Float64Array, sizeOf: (entry: number) => number, inBlocks?: boolean) => Float64Array | undefined} */
function variancesOf({ data: { samplingPeriod } }, values, sizeOf, inBlocks = false) {
  if (!samplingPeriod) return undefined;
  return values.map((value, entry) => {
    const size = Math.max(sizeOf(entry), 1);
    return (value * (inBlocks ? 1 : size)) / Math.expm1(size / samplingPeriod);
  });
}

/** A span of dumps has no sizes, and takes the variance of small blocks, which is the largest.
 * @type {(table: StackTable, values: Float64Array) => Figures} */
const liveInSpan = (table, values) =>
  table.data.hasAllocations
    ? byteFigures(table, values)
    : { values, variances: variancesOf(table, values, () => 1) };

/** @type {(table: StackTable, index: number) => Figures} */
export const metricFigures = (table, index) => ({
  values: sumColumns(table, "values", index, index),
  blocks: optionalColumn(table, "blocks", index),
  variances: optionalColumn(table, "variances", index)?.map(
    (variance) => variance / table.data.metrics[index].varianceScale,
  ),
});

/** @type {(table: StackTable, moment: number) => Figures} */
export const momentFigures = (table, moment) =>
  byteFigures(table, sumColumns(table, "live", 0, moment));

/** By how much each stack rose, as lib/transform/net_rise.h defines it: the frees at the exit do
 * not count. @type {(table: StackTable, from: number, to: number) => Figures} */
function netRise(table, from, to) {
  const { moments } = table.data;
  let last = leavesOutExit(moments[to]) ? moments.findIndex((each) => each.isLastBeforeExit) : to;
  if (leavesOutExit(moments[to]) && moments[from].isExiting) last = from;
  const rises = sumColumns(table, "live", from + 1, last).map((rise) => Math.max(rise, 0));
  // Stacks that share a cut entry offset each other there.
  const cutBound = moments.slice(from + 1, last + 1).reduce((sum, each) => sum + each.cutRise, 0);
  return { ...liveInSpan(table, rises), cutBound };
}

/** Of a span that ends there. @param {import("./stack_table.js").Moment} end */
export const leavesOutExit = (end) => Boolean(end.isExiting) && end.name !== "peak";

/** @type {(table: StackTable, metric: string, from: number, to: number) => Figures} */
export function spanFigures(table, metric, from, to) {
  if (metric === "surviving-bytes") return netRise(table, from, to);
  if (metric === "end-bytes") {
    const live = sumColumns(table, "live", 0, to);
    const isExit = table.data.endsAtExit && to === table.data.moments.length - 1;
    const suppressed = isExit ? ENTRY.SUPPRESSED : ENTRY.SUPPRESSED_BY_OPTION;
    table.entries.forEach(({ flags }, entry) => flags & suppressed && (live[entry] = 0));
    return liveInSpan(table, live);
  }
  const blocks = sumColumns(table, "allocatedBlocks", from + 1, to);
  const bytes = sumColumns(table, "allocatedBytes", from + 1, to);
  const sizeOf = (/** @type {number} */ entry) =>
    blocks[entry] ? bytes[entry] / blocks[entry] : 1;
  return metric === "total-blocks"
    ? { values: blocks, variances: variancesOf(table, blocks, sizeOf, true) }
    : { values: bytes, blocks, variances: variancesOf(table, bytes, sizeOf) };
}
