// Applies the reader's filters to the table, and adds its figures up along the tree of calls. The
// rules are those of lib/transform/selection.c and folding.c.
import { ENTRY, FRAME, PSEUDO } from "./stack_table.js";

/** @typedef {import("./stack_table.js").StackTable} StackTable */
/** @typedef {import("./stack_figures.js").Figures} Figures */
/** The names given to each option. @typedef {Record<"focus" | "ignore" | "hide" | "alloc-fn", string[]>} Filters */
/** @typedef {{value: number, blocks: number, variance: number}} Amount */
/** @typedef {Amount & {id: number, members: number[]}} Share */
/** @typedef {ReturnType<typeof sumStacks>} Sums */

const MARK = { focus: 1, ignore: 2, hide: 4, "alloc-fn": 8 };

/** @returns {Amount} */
export const noAmount = () => ({ value: 0, blocks: 0, variance: 0 });

/** @type {(sum: Amount, figures: Figures, index: number) => void} */
export function addAmount(sum, { values, blocks, variances }, index) {
  sum.value += values[index];
  if (blocks) sum.blocks += blocks[index];
  if (variances) sum.variance += variances[index];
}

/**
 * Which filters name each subject, and each node or any of its callers. `callerOf` is the nearest
 * caller that is not hidden, and `allocatorOf` the outermost that alloc-fn names.
 * @param {StackTable} table
 * @param {Filters} filters
 */
function markNodes({ subjects, functions, frames, nodes, parentOf, frameOf, scratch }, filters) {
  const ofSubject = new Int32Array(subjects.length);
  for (const option of /** @type {(keyof Filters)[]} */ (Object.keys(MARK)))
    for (const name of filters[option]) ofSubject[subjects.indexOf(name)] |= MARK[option];
  const ofFrame = frames.map(({ owner, library, flags }) => {
    const marks = ofSubject[functions[owner].subject] | (ofSubject[library] & ~MARK["alloc-fn"]);
    return flags & FRAME.KEPT ? marks & ~MARK["alloc-fn"] : marks;
  });
  const { isHidden, ofPath, callerOf, allocatorOf } = scratch;
  const { hide, "alloc-fn": fold } = MARK;
  for (let node = 1; node < nodes; node++) {
    const parent = parentOf[node];
    const marks = ofFrame[frameOf[node]];
    isHidden[node] = marks & hide;
    ofPath[node] = ofPath[parent] | marks;
    callerOf[node] = isHidden[parent] ? callerOf[parent] : parent;
    allocatorOf[node] = allocatorOf[parent] || (marks & fold ? node : 0);
  }
  return { ofSubject, isHidden, ofPath, callerOf, allocatorOf };
}

/** @typedef {{site: number, isDoubtful: boolean}} Refolded */

/** A frame without a name is folded into its first named caller, if that is in the same module.
 * @type {(table: StackTable, isHidden: Uint8Array, start: number) => Refolded} */
function skipNameless({ frames, functions, frameOf, parentOf }, isHidden, start) {
  const { library } = frames[frameOf[start]];
  for (let node = parentOf[start]; node; node = parentOf[node]) {
    const caller = frames[frameOf[node]];
    if (!functions[caller.owner].isCode) break;
    if (caller.flags & FRAME.KEPT) return { site: node, isDoubtful: false };
    if (isHidden[node] || caller.flags & (FRAME.NAMELESS | FRAME.PLUMBING)) continue;
    // The page knows a frame's module only if that is a library.
    return {
      site: caller.library === library ? node : start,
      isDoubtful: !library && !caller.library,
    };
  }
  return { site: start, isDoubtful: false };
}

/** @type {(table: StackTable, start: number) => boolean} */
function mayBeHelper({ frames, frameOf, parentOf }, start) {
  const DEEPEST_HELPER = 4;
  for (
    let node = parentOf[start], helpers = 1;
    node && helpers <= DEEPEST_HELPER;
    node = parentOf[node]
  ) {
    const { flags } = frames[frameOf[node]];
    if (flags & FRAME.WRAPPER_WITH_HELPERS) return true;
    if (!(flags & FRAME.PLUMBING)) helpers++;
  }
  return false;
}

/**
 * The site of a stack whose frames below `start` are folded or hidden; 0 if none is left. It is
 * doubtful where the program would also look at what the page lacks.
 * @type {(table: StackTable, isHidden: Uint8Array, start: number) => Refolded}
 */
function refold(table, isHidden, start) {
  const { frames, functions, frameOf, parentOf } = table;
  let [lastWrapper, isDoubtful] = [0, false];
  for (let node = start; node && frameOf[node] !== PSEUDO.CALLERS_UNKNOWN;) {
    const { flags, owner } = frames[frameOf[node]];
    if (flags & FRAME.KEPT && !isHidden[node]) return { site: node, isDoubtful };
    if (isHidden[node] || flags & (FRAME.WRAPPER | FRAME.PLUMBING)) {
      if (flags & FRAME.WRAPPER && !isHidden[node]) lastWrapper = node;
      node = parentOf[node];
      continue;
    }
    // Code without a subject is the name of an input, in a merged profile.
    isDoubtful ||=
      mayBeHelper(table, node) || (functions[owner].isCode && !functions[owner].subject);
    const named =
      flags & FRAME.NAMELESS ? skipNameless(table, isHidden, node) : { site: node, isDoubtful };
    isDoubtful ||= named.isDoubtful;
    if (named.site === node) return { site: node, isDoubtful };
    node = named.site;
  }
  return { site: lastWrapper, isDoubtful: true };
}

/** @type {(table: StackTable, siteOf: Int32Array, figures: Figures, kind: "values" | "blocks" | "variances") => Float64Array | undefined} */
function sumByNode({ nodes, parentOf, scratch }, siteOf, figures, kind) {
  const byEntry = figures[kind];
  if (!byEntry) return undefined;
  const sums = scratch[kind].fill(0);
  for (let entry = 0; entry < siteOf.length; entry++)
    if (siteOf[entry]) sums[siteOf[entry]] += byEntry[entry];
  for (let node = nodes - 1; node > 0; node--) sums[parentOf[node]] += sums[node];
  return sums;
}

/** Gives each entry that counts its own node as its site. `moved` has pairs: an entry whose site may
 * change, and its marks.
 * @type {(table: StackTable, figures: Figures, filters: Filters, marks: ReturnType<typeof markNodes>) => {siteOf: Int32Array, moved: number[]}} */
function filterEntries(
  { entries, unseen, frameOf },
  { values, blocks = values },
  filters,
  { ofSubject, ofPath },
) {
  const siteOf = new Int32Array(entries.length);
  const wanted = filters.focus.length ? MARK.focus : 0;
  const isFiltered = filters.focus.length + filters.ignore.length > 0;
  const moved = [];
  for (let entry = 0; entry < entries.length; entry++) {
    if (!values[entry] && !blocks[entry]) continue;
    const { node, firstUnseen, unseenEnd } = entries[entry];
    let marks = ofPath[node];
    for (let at = firstUnseen; at < unseenEnd; at++) marks |= ofSubject[unseen[at]];
    if ((marks & (MARK.ignore | MARK.focus)) !== wanted) continue;
    if (isFiltered && frameOf[node] === PSEUDO.UNATTRIBUTED) continue;
    siteOf[entry] = node;
    if (marks & (MARK.hide | MARK["alloc-fn"])) moved.push(entry, marks);
  }
  return { siteOf, moved };
}

/**
 * `siteOf` has each entry's innermost node, or 0 if it does not count. `byNode` has what a node
 * holds with all that it calls. `cut` is the most that the cut stacks hold, whatever the filters,
 * and `doubtful` what the program may give to other sites. The next call overwrites what is by node.
 * @param {StackTable} table
 * @param {Figures} figures
 * @param {Filters} filters
 */
export function sumStacks(table, figures, filters) {
  const marks = markNodes(table, filters);
  const { ofSubject, callerOf, allocatorOf, isHidden } = marks;
  const { siteOf, moved } = filterEntries(table, figures, filters, marks);
  let doubtful = 0;
  for (let at = 0; at < moved.length; at += 2) {
    const entry = moved[at];
    const hasHidden = moved[at + 1] & MARK.hide;
    const { node, flags } = table.entries[entry];
    if (hasHidden && table.frameOf[node] === PSEUDO.ALLOCATORS) siteOf[entry] = table.allHiddenNode;
    if (!allocatorOf[node] && !isHidden[node]) continue;
    const { site, isDoubtful } = refold(
      table,
      isHidden,
      allocatorOf[node] ? table.parentOf[allocatorOf[node]] : node,
    );
    siteOf[entry] = site || (hasHidden ? table.allHiddenNode : table.allFoldedNode);
    // Frames without a name stay folded if they are hidden along with their library.
    const mayUnfold =
      flags & ENTRY.FOLDS_NAMELESS &&
      !(ofSubject[table.frames[table.frameOf[node]].library] & MARK.hide);
    if (isDoubtful || mayUnfold) doubtful += figures.values[entry];
  }
  // The cut entries come last.
  let cut = 0;
  for (let entry = siteOf.length - 1; table.entries[entry]?.flags & ENTRY.CUT; entry--)
    cut += figures.values[entry];
  /** @type {Figures} */
  const byNode = {
    values: sumByNode(table, siteOf, figures, "values") ?? figures.values,
    blocks: sumByNode(table, siteOf, figures, "blocks"),
    variances: sumByNode(table, siteOf, figures, "variances"),
  };
  const total = noAmount();
  addAmount(total, byNode, 0);
  return {
    table,
    figures,
    siteOf,
    callerOf,
    isHidden,
    byNode,
    total,
    cut: figures.cutBound ?? cut,
    doubtful,
  };
}

/** Sums by a small whole number, such as a function. A Map would take several times as long.
 * @param {number} keys one more than the largest */
export const newTally = (keys) => ({
  indexOf: new Int32Array(keys),
  shares: /** @type {Share[]} */ ([]),
});

/** @type {(tally: ReturnType<typeof newTally>, id: number) => Share} */
export function shareIn({ indexOf, shares }, id) {
  indexOf[id] ||= shares.push({ value: 0, blocks: 0, variance: 0, id, members: [] });
  return shares[indexOf[id] - 1];
}

/** @type {(tally: ReturnType<typeof newTally>) => Share[]} */
export const largestShares = ({ shares }) => shares.sort((a, b) => b.value - a.value);

/** Calls `visit` with each node that `node` calls, if it holds anything, looking through hidden ones.
 * @type {(sums: Sums, node: number, visit: (callee: number) => void) => void} */
export function eachCallee({ table: { children }, byNode, isHidden }, node, visit) {
  /** @type {number[] | undefined} */
  let waiting;
  for (
    let next = /** @type {number | undefined} */ (node);
    next !== undefined;
    next = waiting?.pop()
  )
    for (let child = children.first[next]; child; child = children.next[child]) {
      if (!byNode.values[child] && !byNode.blocks?.[child]) continue;
      if (isHidden[child]) (waiting ??= []).push(child);
      else visit(child);
    }
}

/** `items` by their key, in order of arrival. @type {<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) => Map<Key, Item[]>} */
export function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
