// The one tooltip of the chart and the flame graph.
import { make, one } from "./dom.js";

/** @type {HTMLElement} */
let tooltip;

/** @type {(x: number, y: number, ...content: Node[]) => void} */
export function showTooltip(x, y, ...content) {
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  const left = x + width + 24 > innerWidth ? x - width - 14 : x + 14;
  tooltip.style.left = `${Math.max(4, left)}px`;
  tooltip.style.top = `${Math.max(4, Math.min(y + 14, innerHeight - height - 8))}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

export function setUpTooltip() {
  tooltip = make("div", "tooltip");
  hideTooltip();
  one("main")?.append(tooltip);
  // A finger never leaves what it touched, so the tooltip would stay while the page moves.
  addEventListener("scroll", hideTooltip);
  addEventListener("pointercancel", hideTooltip);
}
