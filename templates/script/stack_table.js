// Reads the table of stacks that present/report/stack_data.c writes. The stacks form a tree of
// calls: each node has a frame and a parent, and each entry ends at a node and has figures.
import { one } from "./dom.js";

/** An option of a command, with its value quoted for a shell. @typedef {{name: string, word?: string}} CommandOption */
/** @typedef {{fill: string, ink: string, role?: string}} Paint */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} title
 * @property {string} phrase such as "at the peak"
 * @property {string} unit "bytes" for sizes
 * @property {number} scale what one step of a figure stands for
 * @property {CommandOption[]} options that select it; none if no command can
 */

/**
 * A snapshot whose stacks the page holds.
 * @typedef {object} Moment
 * @property {string} [name] as --between takes it, if it can end a span
 * @property {string} [number] as --snapshot takes it; a trace's empty start has none
 * @property {string} text
 * @property {number} time in the profile's unit
 * @property {number} x from 0 at the chart's left edge to 1
 * @property {number} cutRise how much the cut stacks rose since the moment before
 * @property {boolean} [isExiting]
 * @property {boolean} [isLastBeforeExit]
 */

/**
 * The table as it stands in the page. Its long strings are packed numbers, or lines.
 * @typedef {object} StackData
 * @property {Record<string, string | undefined>} commands up to their options; none if no file holds the profile
 * @property {CommandOption[]} options with which the report was made
 * @property {string} [caveat]
 * @property {boolean} hasBaseline
 * @property {number} stacks
 * @property {number} wholeStacks
 * @property {Record<string, Paint>} paints by function, and for "code" and "filler"
 * @property {string} functions
 * @property {string} frames
 * @property {string} libraries
 * @property {string} texts
 * @property {string} subjects
 * @property {string} entries
 * @property {Record<string, string | undefined>} columns
 * @property {(Metric & {varianceScale: number})[]} metrics
 * @property {Moment[]} moments
 * @property {number} startTime
 * @property {number} endTime
 * @property {number} secondsPerUnit 0 if the clock does not count time
 * @property {boolean} hasAllocations
 * @property {boolean} hasNetRise
 * @property {boolean} endsAtExit
 * @property {number} samplingPeriod the mean bytes between two samples; 0 for an exact profile
 * @property {string} byteUnit
 * @property {string} blockUnit
 */

/**
 * @typedef {object} HeldFunction
 * @property {string} name
 * @property {number} subject 0 if no option can name it
 * @property {string} anchor the id of its entry in the markup's Blame, or ""
 * @property {boolean} isCode
 * @property {Paint | undefined} paint
 */

/** @typedef {{owner: number, place: number, line: number, link: number, library: number, flags: number}} HeldFrame */
/** @typedef {ReturnType<typeof unpackTable>} StackTable */

/** These are as in stack_frames.h and stack_table.h. */
export const FRAME = { PLUMBING: 1, WRAPPER: 2, WRAPPER_WITH_HELPERS: 4, NAMELESS: 8, KEPT: 16 };
export const ENTRY = {
  CUT: 1,
  SUPPRESSED: 2,
  LEAKS_DIRECTLY: 4,
  LEAKS_INDIRECTLY: 8,
  FOLDS_NAMELESS: 16,
  SUPPRESSED_BY_OPTION: 32,
};

/** The first functions and frames are the program's kinds of symbol that are no code. */
export const PSEUDO = { ROOT: 0, CALLERS_UNKNOWN: 1, UNATTRIBUTED: 2, ALLOCATORS: 4, HIDDEN: 6 };

const PACKED_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const digitOfCode = Int8Array.from({ length: 128 }, (_, code) =>
  PACKED_DIGITS.indexOf(String.fromCharCode(code)),
);

/** See present/report/packed_numbers.h. @param {string} text */
export function unpack(text) {
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0, weight = 1; at < text.length; at++) {
    const digit = digitOfCode[text.charCodeAt(at)];
    numbers[count] += (digit & 31) * weight;
    weight = digit < 32 ? 1 : weight * 32;
    if (digit < 32) count++;
  }
  return numbers.subarray(0, count);
}

/** Engines compute much faster with numbers that they know to be small integers.
 * @param {string} text */
const unpackIds = (text) => new Int32Array(unpack(text));

/** @type {<Item>(text: string, width: number, read: (fields: Int32Array, at: number) => Item) => Item[]} */
function unpackRecords(text, width, read) {
  const fields = unpackIds(text);
  return Array.from({ length: fields.length / width }, (_, index) => read(fields, index * width));
}

/** The layout is in stack_table.h. A node comes after its parent. @param {string} text */
function unpackEntries(text) {
  const numbers = unpackIds(text);
  const [parentOf, frameOf] = [0, 0].map(() => new Int32Array(numbers.length + 3));
  /** @type {{node: number, flags: number, firstUnseen: number, unseenEnd: number}[]} */
  const entries = [];
  let nodes = 1;
  for (let at = 0; at < numbers.length;) {
    const flags = numbers[at++];
    let node = numbers[at++];
    for (let fresh = numbers[at++]; fresh; fresh--) {
      parentOf[nodes] = node;
      frameOf[nodes] = numbers[at++];
      node = nodes++;
    }
    const firstUnseen = at + 1;
    at = firstUnseen + numbers[at];
    entries.push({ node, flags, firstUnseen, unseenEnd: at });
  }
  // An entry moves to one of these two when the reader folds or hides all of its frames.
  const [allFoldedNode, allHiddenNode] = [nodes++, nodes++];
  frameOf[allFoldedNode] = PSEUDO.ALLOCATORS;
  frameOf[allHiddenNode] = PSEUDO.HIDDEN;
  return { entries, unseen: numbers, nodes, parentOf, frameOf, allFoldedNode, allHiddenNode };
}

/** Lists of nodes by a key, in order: `first[key]`, then `next[node]`, up to a 0.
 * @type {(keyOf: Int32Array, nodes: number, keys: number) => {first: Int32Array, next: Int32Array}} */
function listNodesBy(keyOf, nodes, keys) {
  const [first, next] = [new Int32Array(keys), new Int32Array(nodes)];
  for (let node = nodes - 1; node > 0; node--) {
    next[node] = first[keyOf[node]];
    first[keyOf[node]] = node;
  }
  return { first, next };
}

/** By node: the nearest of its callers that is the same function, or 0.
 * @type {(parentOf: Int32Array, functionOf: Int32Array, children: ReturnType<typeof listNodesBy>, functions: number) => Int32Array} */
function findRecursion(parentOf, functionOf, children, functions) {
  const [outerOf, innermost] = [new Int32Array(functionOf.length), new Int32Array(functions)];
  for (let node = children.first[0]; node;) {
    outerOf[node] = innermost[functionOf[node]];
    innermost[functionOf[node]] = node;
    let next = children.first[node];
    for (; !next && node; node = parentOf[node]) {
      innermost[functionOf[node]] = outerOf[node];
      next = children.next[node];
    }
    node = next;
  }
  return outerOf;
}

/** @param {StackData} data */
function unpackTable(data) {
  const [texts, subjects] = [data.texts.split("\n"), data.subjects.split("\n")];
  /** @type {HeldFunction[]} */
  const functions = unpackRecords(data.functions, 4, (fields, at) => ({
    subject: fields[at],
    name: texts[fields[at + 1]] || subjects[fields[at]],
    anchor: texts[fields[at + 2]],
    isCode: fields[at + 3] > 0,
    paint: data.paints[at / 4],
  }));
  /** @type {HeldFrame[]} */
  const frames = unpackRecords(data.frames, 6, (fields, at) => ({
    owner: fields[at],
    place: fields[at + 1],
    line: fields[at + 2],
    link: fields[at + 3],
    library: fields[at + 4],
    flags: fields[at + 5],
  }));
  // No stack has the root's frame, so it stands for what was cut.
  frames[PSEUDO.ROOT].owner = functions.length;
  functions.push({ ...functions[PSEUDO.ROOT], name: "(cut from this page)", anchor: "" });

  const tree = unpackEntries(data.entries);
  const functionOf = new Int32Array(tree.nodes);
  for (let node = 1; node < tree.nodes; node++) functionOf[node] = frames[tree.frameOf[node]].owner;
  const children = listNodesBy(tree.parentOf, tree.nodes, tree.nodes);
  return {
    ...tree,
    data,
    texts,
    subjects,
    functions,
    frames,
    libraries: [...unpackIds(data.libraries)],
    functionOf,
    children,
    // Fresh memory for each selection would cost more than the sums themselves.
    scratch: {
      isHidden: new Uint8Array(tree.nodes),
      ofPath: new Int32Array(tree.nodes),
      callerOf: new Int32Array(tree.nodes),
      allocatorOf: new Int32Array(tree.nodes),
      values: new Float64Array(tree.nodes),
      blocks: new Float64Array(tree.nodes),
      variances: new Float64Array(tree.nodes),
    },
    calls: listNodesBy(functionOf, tree.nodes, functions.length),
    outerOf: findRecursion(tree.parentOf, functionOf, children, functions.length),
  };
}

/** @type {StackData | undefined} */
let heldData;
/** @type {StackTable | undefined} */
let heldTable;

/** Undefined if the page has no table. */
export function stackData() {
  const json = heldData ? undefined : one("script.stacks")?.textContent;
  if (json) heldData = JSON.parse(json);
  return heldData;
}

/** It is unpacked when it is first needed. @param {StackData} data */
export const stackTable = (data) => (heldTable ??= unpackTable(data));
