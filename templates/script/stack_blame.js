// Each function of a selection with its callers and callees, as lib/analysis/blame.c counts them:
// a stack counts once for a function, and once for a call, however often that recurs in it.
import { lineKeyOf } from "./stack_sites.js";
import {
  addAmount,
  eachCallee,
  groupedBy,
  largestShares,
  newTally,
  noAmount,
  shareIn,
} from "./stack_sums.js";

/** @typedef {import("./stack_sums.js").Sums} Sums */

/** Whether no caller of `node` is the same function, or with `caller`, is so and is called by that.
 * @type {(sums: Sums, node: number, caller?: number) => boolean} */
function isOutermost({ table: { outerOf, functionOf }, callerOf, isHidden }, node, caller) {
  for (let outer = outerOf[node]; outer; outer = outerOf[outer])
    if (!isHidden[outer] && (caller === undefined || functionOf[callerOf[outer]] === caller))
      return false;
  return true;
}

/** By function: the value of all stacks that it is in. @param {Sums} sums */
export function functionTotals(sums) {
  const { table, byNode, isHidden } = sums;
  const totals = new Float64Array(table.functions.length);
  for (let node = 0; node < table.nodes; node++)
    if (byNode.values[node] && !isHidden[node] && isOutermost(sums, node))
      totals[table.functionOf[node]] += byNode.values[node];
  return totals;
}

/** Several frames can be on one line; the largest then stands for it.
 * @type {(frames: import("./stack_table.js").HeldFrame[], shares: import("./stack_sums.js").Share[]) => {id: number, value: number}[]} */
const joinLines = (frames, shares) =>
  [...groupedBy(shares, ({ id }) => lineKeyOf(frames[id])).values()]
    .map((same) => ({ id: same[0].id, value: same.reduce((sum, { value }) => sum + value, 0) }))
    .sort((a, b) => b.value - a.value);

/** The lists have the largest first. An id in `lines` is that of a frame.
 * @param {Sums} sums
 * @param {number} id of a function */
export function blameOf(sums, id) {
  const { table, byNode, callerOf, isHidden } = sums;
  const { calls, frames, frameOf, functionOf } = table;
  const total = id ? noAmount() : sums.total;
  const [callers, callees, lines] = [table.functions, table.functions, frames].map(({ length }) =>
    newTally(length),
  );
  /** @param {number} callee */
  function addCallee(callee) {
    if (isOutermost(sums, callee, id))
      addAmount(shareIn(callees, functionOf[callee]), byNode, callee);
  }
  if (!id) eachCallee(sums, 0, addCallee);
  for (let node = calls.first[id]; node; node = calls.next[node]) {
    if (isHidden[node] || (!byNode.values[node] && !byNode.blocks?.[node])) continue;
    const caller = functionOf[callerOf[node]];
    if (isOutermost(sums, node)) addAmount(total, byNode, node);
    if (isOutermost(sums, node, caller)) addAmount(shareIn(callers, caller), byNode, node);
    // This only ranks lines, so one that recurs may count twice.
    addAmount(shareIn(lines, frameOf[node]), byNode, node);
    eachCallee(sums, node, addCallee);
  }
  return {
    total,
    callers: largestShares(callers),
    callees: largestShares(callees),
    lines: joinLines(frames, largestShares(lines)),
  };
}

/** The value of all stacks that each library is in, even in folded frames. The largest is first.
 * @param {Sums} sums */
export function libraryTotals({ table, figures, siteOf }) {
  const [totals, lastEntry] = [0, -1].map((start) =>
    new Float64Array(table.subjects.length).fill(start),
  );
  table.entries.forEach(({ node, firstUnseen, unseenEnd }, entry) => {
    const add = (/** @type {number} */ subject) => {
      if (lastEntry[subject] !== entry) totals[subject] += figures.values[entry];
      lastEntry[subject] = entry;
    };
    if (!siteOf[entry]) return;
    for (let at = node; at; at = table.parentOf[at]) add(table.frames[table.frameOf[at]].library);
    table.unseen.subarray(firstUnseen, unseenEnd).forEach(add);
  });
  return table.libraries
    .map((subject) => ({ name: table.subjects[subject], value: totals[subject] }))
    .filter(({ value }) => value)
    .sort((a, b) => b.value - a.value);
}
