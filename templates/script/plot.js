// The pointer and the keyboard on a chart: a cursor that rests on snapshots.
import { all, make } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./snapshots.js").Snapshot} Snapshot */

/** @type {<Point extends {x: number}>(stops: Point[], x: number) => Point} */
export const nearestTo = (stops, x) =>
  stops.reduce((best, stop) => (Math.abs(stop.x - x) < Math.abs(best.x - x) ? stop : best));

/** Where the pointer is, from 0 at the plot's left edge to 1.
 * @type {(plot: HTMLElement, event: MouseEvent) => number} */
export function placeInPlot(plot, event) {
  const { left, width } = plot.getBoundingClientRect();
  return (event.clientX - left) / width;
}

/**
 * @param {HTMLElement} plot
 * @param {Snapshot[]} stops the snapshots that the cursor can rest on
 * @param {(snapshot: Snapshot) => void} pick
 * @param {(snapshot: Snapshot) => Node[]} describe
 */
export function setUpPlot(plot, stops, pick, describe) {
  const cursor = make("div", "cursor");
  let current = stops.find(({ isPeak }) => isPeak) ?? stops[0];
  cursor.hidden = true;
  plot.append(cursor);
  plot.tabIndex = 0;
  plot.role = "group";
  plot.ariaLabel = "Chart. Arrow keys step through snapshots, and Enter picks one.";
  for (const title of all("title", plot)) {
    if (title.parentElement?.matches("a")) title.parentElement.ariaLabel = title.textContent;
    title.remove();
  }

  /** @type {(snapshot: Snapshot, y: number) => void} */
  function restOn(snapshot, y) {
    const { left, width } = plot.getBoundingClientRect();
    current = snapshot;
    cursor.hidden = false;
    cursor.style.left = `${100 * snapshot.x}%`;
    showTooltip(left + width * snapshot.x, y, ...describe(snapshot));
  }

  function leave() {
    cursor.hidden = true;
    hideTooltip();
  }

  plot.addEventListener("pointermove", (event) =>
    restOn(nearestTo(stops, placeInPlot(plot, event)), event.clientY),
  );
  plot.addEventListener("pointerleave", leave);
  plot.addEventListener("blur", leave);
  plot.addEventListener("click", (event) => {
    // A band is also a link; the keyboard, a double click and the legend still follow it.
    if (event.detail !== 1 || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    event.preventDefault();
    current = nearestTo(stops, placeInPlot(plot, event));
    pick(current);
  });
  plot.addEventListener("keydown", (event) => {
    const index = stops.indexOf(current);
    /** @type {Record<string, Snapshot | undefined>} */
    const moves = {
      ArrowLeft: stops[index - 1],
      ArrowRight: stops[index + 1],
      Home: stops[0],
      End: stops.at(-1),
      Enter: current,
    };
    if (event.target !== plot || !(event.key in moves)) return;
    event.preventDefault();
    restOn(moves[event.key] ?? current, plot.getBoundingClientRect().top + 20);
    if (event.key === "Enter") pick(current);
  });
}
