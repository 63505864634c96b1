// The flame graph: zoom, tooltips, the keyboard, and dimming what a search does not match.
import { currentAddress, onAddress } from "./address.js";
import { all, button, closest, make, makeSvg } from "./dom.js";
import { menuButtonFor } from "./filter_menu.js";
import { NO_MATCH, matchesOf, rankName } from "./matching.js";
import { change, placeOf } from "./navigation.js";
import { hashOf } from "./selected_names.js";
import { selectionKeys } from "./selected_views.js";
import { stackData } from "./stack_table.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/**
 * @typedef {object} Box
 * @property {HTMLElement} element
 * @property {Element} title
 * @property {Element} frame
 * @property {number} start in percent of the whole, as is `width`
 * @property {number} width
 * @property {number} row
 * @property {string} name
 * @property {string} figures
 * @property {string} key a hash of the names from the root, so the same under every metric
 * @property {Box | undefined} parent
 */

/** The markup has each box before those that it calls. @param {HTMLElement} flame */
function readBoxes(flame) {
  /** @type {Box[]} */
  const path = [];
  return all(".drawing > *", flame).map((element) => {
    const [title, frame] = element.children;
    const { name = "", figures = "" } = element.dataset;
    const [start, width, row] = ["x", "width", "y"].map((attribute) =>
      parseFloat(frame.getAttribute(attribute) ?? ""),
    );
    while (path.length && path[path.length - 1].row >= row) path.pop();
    const parent = path.at(-1);
    const key = parent ? hashOf(`${parent.key};${name}`) : "";
    path.push({ element, title, frame, start, width, row, name, figures, key, parent });
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", parent ? "-1" : "0");
    return path[path.length - 1];
  });
}

/** Fits a box's name to its width on this screen; namespaces give way first.
 * @type {(box: Box, pixels: number) => void} */
function fitLabel(box, pixels) {
  const room = Math.floor((pixels - 6) / 6.6);
  const text = box.frame.querySelector("text");
  if (room < 4) return text?.remove();
  let { name } = box;
  while (name.length > room && /^\w*::/.test(name)) name = name.replace(/^\w*::/, "");
  const tail = room < 14 ? 0 : Math.floor((room * 2) / 3);
  (text ?? box.frame.appendChild(makeSvg("text", { x: "5", y: "14.7" }))).textContent =
    name.length <= room
      ? name
      : `${name.slice(0, room - 1 - tail)}…${name.slice(name.length - tail)}`;
}

/** Widens `target` and its callers to the whole, and hides what it does not call.
 * @type {(boxes: Box[], target: Box) => void} */
function zoomTo(boxes, target) {
  const pixels = Math.min(innerWidth, 1280) * 0.92;
  const outer = new Set();
  const inner = new Set([target]);
  for (let box = target.parent; box; box = box.parent) outer.add(box);
  for (const box of boxes) {
    if (box.parent && inner.has(box.parent)) inner.add(box);
    const isShown = outer.has(box) || inner.has(box);
    box.element.classList.toggle("outer", outer.has(box));
    box.element.classList.toggle("outside", !isShown);
    if (!isShown) continue;
    const start = outer.has(box) ? 0 : (100 * (box.start - target.start)) / target.width;
    const width = outer.has(box) ? 100 : (100 * box.width) / target.width;
    box.frame.setAttribute("x", `${start}%`);
    box.frame.setAttribute("width", `${width}%`);
    fitLabel(box, (pixels * width) / 100);
  }
}

/** Returns whether any box matches. @type {(boxes: Box[], search: string | undefined) => boolean} */
function dimUnmatched(boxes, search) {
  const { query, ranks } = matchesOf(search);
  const isMatch = boxes.map(
    ({ element, name }) =>
      !query || ranks.has(placeOf(element)) || rankName(name, query) !== NO_MATCH,
  );
  const hasMatch = isMatch.includes(true);
  boxes.forEach(({ element }, i) => element.classList.toggle("unmatched", hasMatch && !isMatch[i]));
  return hasMatch;
}

/** @type {(boxes: Box[], box: Box, key: string) => Box | undefined} */
function boxAfterKey(boxes, box, key) {
  const visible = boxes.filter(({ element }) => !element.classList.contains("outside"));
  const row = visible.filter((other) => other.row === box.row);
  /** @type {Record<string, Box | undefined>} */
  const moves = {
    ArrowUp: box.parent,
    ArrowDown: visible.find((other) => other.parent === box),
    ArrowLeft: row[row.indexOf(box) - 1],
    ArrowRight: row[row.indexOf(box) + 1],
    Enter: box,
    " ": box,
  };
  return key in moves ? (moves[key] ?? box) : undefined;
}

/** @type {(box: Box | undefined, x: number, y: number) => void} */
function describeBox(box, x, y) {
  if (box) showTooltip(x, y, make("div", "strong", box.name), make("div", "", box.figures));
  else hideTooltip();
}

/** @param {HTMLElement} flame */
export function setUpFlame(flame) {
  /** Read when the graph first shows, and after the script has drawn it anew. @type {Box[]} */
  let boxes = [];
  const status = make("p", "tools flame-status");
  flame.classList.add("zoomable");
  flame.before(status);

  /** @param {Box} box */
  const zoom = (box) => change({ zoom: box.key }, flame);

  function draw() {
    if (closest(flame, "[hidden]")) return;
    if (!boxes[0]?.element.isConnected) boxes = readBoxes(flame);
    if (!boxes.length) return status.replaceChildren();
    const { zoom: wanted, search } = currentAddress();
    const target = boxes.find(({ key, width }) => key === wanted && width) ?? boxes[0];
    zoomTo(boxes, target);
    if (target.parent) {
      const href = target.element.getAttribute("href");
      const name = make(href ? "a" : "span", "strong", target.name);
      if (href) name.setAttribute("href", href);
      const zoomOut = button("Zoom out", () => zoom(boxes[0]));
      const menu = href && stackData() ? menuButtonFor(target.name, placeOf(target.element)) : "";
      status.replaceChildren(zoomOut, name, menu, target.figures);
    } else {
      status.replaceChildren(make("span", "faint hint", "Click a box to zoom in."));
    }
    if (!dimUnmatched(boxes, search))
      status.append(make("span", "faint", `No box matches “${search}”.`));
  }

  /** @param {Event} event */
  function boxAt(event) {
    const element = closest(event.target, ".drawing > *");
    return boxes.find((box) => box.element === element);
  }

  // The title names a box for screen readers. Under the pointer it would be a second tooltip.
  flame.addEventListener("pointerover", (event) => boxAt(event)?.title.remove());
  flame.addEventListener("pointerout", (event) => {
    const box = boxAt(event);
    box?.element.prepend(box.title);
  });
  flame.addEventListener("pointermove", (event) =>
    describeBox(boxAt(event), event.clientX, event.clientY),
  );
  flame.addEventListener("pointerleave", hideTooltip);
  flame.addEventListener("focusout", hideTooltip);
  flame.addEventListener("click", (event) => {
    const box = boxAt(event);
    if (!box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    zoom(box);
  });
  flame.addEventListener("keydown", (event) => {
    const box = boxAt(event);
    const next = box && boxAfterKey(boxes, box, event.key);
    if (!next) return;
    event.preventDefault();
    if (event.key === "Enter" || event.key === " ") zoom(next);
    next.element.focus();
    const { left, bottom } = next.frame.getBoundingClientRect();
    describeBox(next, left, bottom);
  });
  onAddress([...selectionKeys(), "flip", "zoom", "search"], draw);
}
