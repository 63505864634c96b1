// The boxes of a selection's flame graph, from the outermost callers down or from the sites up.
import { eachCallee, groupedBy } from "./stack_sums.js";

/** @typedef {import("./stack_sums.js").Sums} Sums */
/** `count` calls of one function in a row; or, without an id, frames that are left out. @typedef {{id?: number, count: number}} Step */

/**
 * Stacks that are alike so far. `members` are nodes, or in a flipped graph entries.
 * @typedef {object} Branch
 * @property {number} id
 * @property {number} value
 * @property {number} variance
 * @property {number[]} members
 * @property {number} level of its first step
 * @property {Step[]} steps up to where its stacks part; none if it is too narrow to be drawn
 * @property {Branch[]} branches the widest first
 */

/** These are as in present/report/flame.c. */
const [FLAME_LEVELS, LONGEST_CHAIN, NARROWEST_SHARE] = [100, 40, 0.002];

/** @type {(groups: Map<number, number[]>, figures: import("./stack_figures.js").Figures) => Branch[]} */
function branchesFrom(groups, { values, variances }) {
  const branches = [];
  for (const [id, members] of groups) {
    let [value, variance] = [0, 0];
    for (const member of members) {
      value += values[member];
      if (variances) variance += variances[member];
    }
    if (id && value)
      branches.push({ id, value, variance, members, level: 0, steps: [], branches: [] });
  }
  return branches.sort((a, b) => b.value - a.value);
}

/** @type {(sums: Sums) => {members: number[], split: (members: number[]) => Branch[]}} */
const fromCallers = (sums) => ({
  members: [0],
  split(nodes) {
    /** @type {number[]} */
    const callees = [];
    const add = (/** @type {number} */ callee) => callees.push(callee);
    for (const node of nodes) eachCallee(sums, node, add);
    return branchesFrom(
      groupedBy(callees, (node) => sums.table.functionOf[node]),
      sums.byNode,
    );
  },
});

/** @type {typeof fromCallers} */
function fromSites({ table, figures, siteOf, callerOf }) {
  const nextNodeOf = siteOf.slice();
  return {
    members: [...siteOf.keys()].filter((entry) => siteOf[entry]),
    split(entries) {
      const groups = groupedBy(entries, (entry) => table.functionOf[nextNodeOf[entry]]);
      for (const entry of entries) nextNodeOf[entry] = callerOf[nextNodeOf[entry]];
      return branchesFrom(groups, figures);
    },
  };
}

/** Follows a branch until its stacks part. @type {(branch: Branch, split: (members: number[]) => Branch[]) => void} */
function extend(branch, split) {
  const { steps } = branch;
  for (let next = [branch]; next.length === 1 && next[0].value === branch.value;) {
    const last = steps.at(-1);
    if (last?.id === next[0].id) last.count++;
    else steps.push({ id: next[0].id, count: 1 });
    next = branch.branches = split(next[0].members);
  }
  if (steps.length <= LONGEST_CHAIN) return;
  const gap = { count: 0 };
  const omitted = steps.splice(LONGEST_CHAIN / 2, steps.length - LONGEST_CHAIN + 1, gap);
  gap.count = omitted.reduce((sum, { count }) => sum + count, 0);
}

/**
 * The widest branches get their steps first, until there are `mostBoxes`. `narrowest` is the least
 * value that was drawn.
 * @param {Sums} sums
 * @param {boolean} isFlipped
 * @param {number} mostBoxes
 */
export function flameOf(sums, isFlipped, mostBoxes) {
  const { members, split } = (isFlipped ? fromSites : fromCallers)(sums);
  /** @type {Branch} */
  const root = {
    ...sums.total,
    id: 0,
    members,
    level: 0,
    steps: [{ id: 0, count: 1 }],
    branches: split(members),
  };
  /** The widest is last. @type {Branch[]} */
  const waiting = [];
  let [boxes, narrowest, isTooDeep] = [0, root.value * NARROWEST_SHARE, false];
  for (let branch = /** @type {Branch | undefined} */ (root); branch; branch = waiting.pop()) {
    if (branch !== root) extend(branch, split);
    const room = FLAME_LEVELS - branch.level;
    isTooDeep ||= branch.steps.length + Math.sign(branch.branches.length) > room;
    if (branch.steps.length >= room)
      [branch.steps, branch.branches] = [branch.steps.slice(0, room), []];
    boxes += branch.steps.length;
    for (const next of branch.branches.filter(({ value }) => value >= narrowest)) {
      next.level = branch.level + branch.steps.length;
      waiting.splice(waiting.findLastIndex(({ value }) => value < next.value) + 1, 0, next);
    }
    if (boxes < mostBoxes || !waiting.length) continue;
    narrowest = branch.value;
    break;
  }
  return { root, narrowest, isTooDeep };
}
