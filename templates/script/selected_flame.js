// The flame graph under a selection, in the same markup as the program writes.
import { amountText, counted, grouped, marginText, percentText } from "./amounts.js";
import { make, makeSvg } from "./dom.js";
import { anchorOf } from "./selected_names.js";
import { flameOf } from "./stack_flame.js";

/** @typedef {import("./stack_flame.js").Branch} Branch */

const BOX_HEIGHT = 22;
/** A browser needs most of the time of a change to lay these out. */
export const MOST_SELECTED_BOXES = 300;

/** Returns the drawing, and the remarks on what it leaves out.
 * @type {(selected: import("./selected_views.js").Selected, isFlipped: boolean) => {drawing: SVGElement, remarks: HTMLElement[]}} */
export function drawSelectedFlame({ sums, measure }, isFlipped) {
  const { functions, data } = sums.table;
  const { root, narrowest, isTooDeep } = flameOf(sums, isFlipped, MOST_SELECTED_BOXES);
  const drawing = makeSvg("svg", {
    class: "drawing",
    width: "100%",
    "font-size": "12",
    role: "group",
  });
  let [levels, hasJoined] = [0, false];

  /** @type {(name: string, id: number | undefined, amount: {value: number, variance: number}, start: number, level: number) => void} */
  function addBox(name, id, amount, start, level) {
    const held = id ? functions[id] : undefined;
    const { fill, ink, role } =
      held?.paint ?? data.paints[held?.isCode || !level ? "code" : "filler"];
    const size = `${amountText(amount.value, measure)} ${marginText(amount)}`.trim();
    const figures = `${size}, ${percentText(amount.value / root.value)}`;
    const [x, width] = [start, amount.value].map((part) => `${(100 * part) / root.value}%`);
    const [y, height] = [level * BOX_HEIGHT, BOX_HEIGHT - 1].map(String);
    const names = { ...(held && { href: `#${anchorOf(held)}` }), ...(role && { class: role }) };
    drawing.append(
      makeSvg(
        held ? "a" : "g",
        {
          ...names,
          "data-name": name,
          "data-figures": figures,
          "data-value": String(amount.value * measure.scale),
        },
        makeSvg("title", {}, `${name} · ${figures}`),
        makeSvg(
          "svg",
          { x, y, width, height, fill: ink },
          makeSvg("rect", { width: "100%", height: "100%", fill }),
        ),
      ),
    );
    levels = Math.max(levels, level + 1);
  }

  /** @type {(branch: Branch, start: number) => void} */
  function addBranch(branch, start) {
    branch.steps.forEach(({ id, count }, i) => {
      const name = id ? functions[id].name : id === 0 ? "all" : `(${counted(count, "more frame")})`;
      addBox(id && count > 1 ? `${name} ×${count}` : name, id, branch, start, branch.level + i);
    });
    const joined = { value: 0, variance: 0, count: 0 };
    for (const next of branch.branches) {
      if (next.steps.length) {
        addBranch(next, start);
        start += next.value;
        continue;
      }
      joined.value += next.value;
      joined.variance += next.variance;
      joined.count++;
    }
    hasJoined ||= joined.count > 0;
    if (joined.value >= narrowest)
      addBox(
        `(${grouped(joined.count)} insignificant)`,
        undefined,
        joined,
        start,
        branch.level + branch.steps.length,
      );
  }

  addBranch(root, 0);
  drawing.setAttribute("height", String(levels * BOX_HEIGHT));
  drawing.ariaLabel = `Flame graph of ${measure.name}`;
  const remarks = [
    hasJoined &&
      `Stacks under ${percentText(narrowest / root.value)} are joined; a focus on a box draws more of it.`,
    isTooDeep && `Frames below row ${levels} are left out.`,
  ];
  return { drawing, remarks: remarks.flatMap((text) => (text ? make("p", "remark", text) : [])) };
}
