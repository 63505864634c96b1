// Each function of a selection with its callers and callees, as lib/analysis/blame.c counts them:
// a stack counts once for a function, and once for a call, however often that recurs in it.
import { lineKeyOf } from "./stack_sites.js";
import { addAmount, eachCallee, noAmount } from "./stack_sums.js";

/** @typedef {import("./stack_sums.js").Sums} Sums */
/** @typedef {import("./stack_sums.js").Amount & {id: number}} Share */

/** Whether no caller of `node` is the same function, or with `caller`, is so and is called by that.
 * @type {(sums: Sums, node: number, caller?: number) => boolean} */
function isOutermost({ table: { outerOf, functionOf }, callerOf, hiddenOf }, node, caller) {
  for (let outer = outerOf[node]; outer; outer = outerOf[outer])
    if (!hiddenOf(outer) && (caller === undefined || functionOf[callerOf[outer]] === caller))
      return false;
  return true;
}

/** By function: the value of all stacks that it is in. @param {Sums} sums */
export function functionTotals(sums) {
  const { table, byNode, hiddenOf } = sums;
  const totals = new Float64Array(table.functions.length);
  for (let node = 0; node < table.nodes; node++)
    if (byNode.values[node] && !hiddenOf(node) && isOutermost(sums, node))
      totals[table.functionOf[node]] += byNode.values[node];
  return totals;
}

/** @type {(shares: Map<number, Share>, key: number, id: number) => Share} */
function shareFor(shares, key, id) {
  let share = shares.get(key);
  if (!share) shares.set(key, (share = { value: 0, blocks: 0, variance: 0, id }));
  return share;
}

/** The lists have the largest first. An id in `lines` is that of a frame.
 * @param {Sums} sums
 * @param {number} id of a function */
export function blameOf(sums, id) {
  const { table, byNode, callerOf, hiddenOf } = sums;
  const { calls, frames, frameOf, functionOf } = table;
  const total = id ? noAmount() : sums.total;
  /** @type {Map<number, Share>[]} */
  const sides = [new Map(), new Map(), new Map()];
  const [callers, callees, lines] = sides;
  /** @param {number} callee */
  function addCallee(callee) {
    if (isOutermost(sums, callee, id))
      addAmount(shareFor(callees, functionOf[callee], functionOf[callee]), byNode, callee);
  }
  if (!id) eachCallee(sums, 0, addCallee);
  for (let node = calls.first[id]; node; node = calls.next[node]) {
    if (hiddenOf(node) || (!byNode.values[node] && !byNode.blocks?.[node])) continue;
    const caller = functionOf[callerOf[node]];
    if (isOutermost(sums, node)) addAmount(total, byNode, node);
    if (isOutermost(sums, node, caller)) addAmount(shareFor(callers, caller, caller), byNode, node);
    // This only ranks lines, so one that recurs may count twice.
    addAmount(shareFor(lines, lineKeyOf(frames[frameOf[node]]), frameOf[node]), byNode, node);
    eachCallee(sums, node, addCallee);
  }
  const lists = sides.map((side) => [...side.values()].sort((a, b) => b.value - a.value));
  return { total, callers: lists[0], callees: lists[1], lines: lists[2] };
}

/** The value of all stacks that each library is in, even in folded frames. The largest is first.
 * @param {Sums} sums */
export function libraryTotals({ table, figures, siteOf }) {
  const [totals, lastEntry] = [0, -1].map((start) => new Float64Array(table.subjects.length).fill(start));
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
