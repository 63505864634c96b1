// The names, places and cells of a selection's views, in the same markup as the program writes.
import { make, makeSvg } from "./dom.js";

/** @typedef {import("./stack_table.js").StackTable} StackTable */
/** @typedef {import("./stack_table.js").HeldFunction} HeldFunction */

const LONGEST_UNBROKEN = 40;

/** FNV-1a. @param {string} text */
export function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** A function that the markup's Blame leaves out still gets an entry under a selection.
 * @param {HeldFunction} held */
export const anchorOf = (held) =>
  (held.anchor ||= `f-${held.name.replace(/\W+/g, "-").slice(0, 40)}.${hashOf(held.name)}`);

/** @type {(className: string, text: string, href: string) => HTMLElement} */
function wrappingLink(className, text, href) {
  const link = make(
    href ? "a" : "span",
    text.length > LONGEST_UNBROKEN ? `${className} wraps` : className,
    text,
  );
  if (href) link.setAttribute("href", href);
  return link;
}

/** @type {(held: HeldFunction, name?: string) => HTMLElement} */
export const functionLink = (held, name = held.name) =>
  wrappingLink(
    held.isCode ? "fn" : "fn faint",
    name.trim() || "(blank name)",
    `#${anchorOf(held)}`,
  );

/** @type {(className: string, width: number, share: number, paint: import("./stack_table.js").Paint | undefined) => SVGElement} */
export const strip = (className, width, share, paint) =>
  makeSvg(
    "svg",
    { class: className, width: String(width), height: "10", "aria-hidden": "true" },
    makeSvg("rect", { width: `${100 * share}%`, height: "10", ...(paint && { fill: paint.fill }) }),
  );

/** With its colour, if it has one. @param {HeldFunction} held */
export const paintedLink = (held) =>
  held.paint ? [strip("swatch", 10, 1, held.paint), functionLink(held)] : [functionLink(held)];

/** @type {(table: StackTable, frame: import("./stack_table.js").HeldFrame) => string} */
export const placeText = ({ texts }, { place, line }) =>
  line ? `${texts[place]}:${line}` : texts[place];

/** "list.c:12", as a link if the page knows where that is. Nothing for a frame without a place.
 * @type {(table: StackTable, frame: import("./stack_table.js").HeldFrame | undefined) => HTMLElement[]} */
export function placeLink(table, frame) {
  if (!frame?.place) return [];
  return [
    wrappingLink(
      "place",
      placeText(table, frame),
      table.texts[frame.link].replace(/ $/, String(frame.line)),
    ),
  ];
}

/** @type {(className: string, value: number, ...content: (Node | string)[]) => HTMLElement} */
export function figureCell(className, value, ...content) {
  const cell = make("td", className, ...content);
  cell.dataset.value = String(value);
  return cell;
}
