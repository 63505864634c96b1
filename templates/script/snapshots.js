// The snapshots behind the charts: their values on hover, and the one that the address picks.
// Every figure is text that the program wrote, in the rows of the table of snapshots. The chart of
// rates has intervals in their place, in a table of its own.
import { onAddress } from "./address.js";
import { all, button, closest, make, one } from "./dom.js";
import { change } from "./navigation.js";
import { nearestTo, setUpPlot } from "./plot.js";

/**
 * @typedef {object} Snapshot
 * @property {string} number
 * @property {string} heading
 * @property {number} x from 0 at the chart's left edge to 1
 * @property {boolean} isPeak
 * @property {HTMLElement} row
 */

const SITES_IN_A_TOOLTIP = 8;

/** @type {(row: HTMLElement) => Snapshot} */
function readSnapshot(row) {
  const { number = "", heading = "", x } = row.dataset;
  return { number, heading, x: Number(x) / 1e4, isPeak: row.matches(".peak"), row };
}

/** "Heap=1.4 MiB;Stacks=2 KiB" as pairs. @param {string | undefined} text */
const pairsOf = (text) => (text ? text.split(";").map((pair) => pair.split("=")) : []);

/**
 * @param {Snapshot} snapshot
 * @param {HTMLElement} names of the sites, which a snapshot refers to by index
 * @param {number} mostSites
 */
function listValues(snapshot, names, mostSites) {
  const list = make("div", "values");
  for (const [label, amount] of pairsOf(snapshot.row.dataset.totals))
    list.append(make("span", "", label), make("span", "strong", amount));
  const sites = mostSites ? pairsOf(snapshot.row.dataset.sites) : [];
  for (const [index, amount] of sites.slice(0, mostSites)) {
    const name = names.children[Number(index)].cloneNode(true).childNodes;
    list.append(make("span", "", ...name), make("span", "", amount));
  }
  if (sites.length > mostSites) list.append(make("span", "faint", "Click for the other sites"));
  return list;
}

/** @param {HTMLElement} section */
export function setUpSnapshots(section) {
  const names = one(".listed-sites", section);
  if (!names) return;
  const snapshots = all(".snapshots tbody tr", section).map(readSnapshot);
  const detailed = snapshots.filter(({ row }) => "sites" in row.dataset);
  const command = one(".snapshots", section)?.dataset.command;
  const picked = make("div", "picked");
  picked.role = "status";
  names.before(picked);

  /** @param {Snapshot | undefined} snapshot */
  function pick(snapshot) {
    change({ snapshot: snapshot?.number }, section);
    if (snapshot) picked.scrollIntoView({ block: "nearest" });
  }

  /** The command that shows more, or else the way to a snapshot that has stacks.
   * @param {Snapshot} snapshot */
  function nextStep(snapshot) {
    if (detailed.includes(snapshot))
      return make("p", "", make("code", "command", `${command} ${snapshot.number}`));
    const remark = make("p", "remark", "The profiler recorded no stacks for this snapshot. ");
    const nearest = detailed.length ? nearestTo(detailed, snapshot.x) : undefined;
    if (nearest)
      remark.append(button(`The nearest with stacks: ${nearest.number}`, () => pick(nearest)));
    return remark;
  }

  const marks = all(".plot", section).map((plot) => {
    const pane = closest(plot, ".pane") ?? section;
    const intervals = all(".intervals tbody tr", pane).map(readSnapshot);
    const isBySite = intervals.length > 0 || pane.dataset.key === "sites";
    const pickable = isBySite && detailed.length ? detailed : snapshots;
    const stops = intervals.length ? intervals : pickable;
    if (stops.length)
      setUpPlot(
        plot,
        stops,
        (stop) => pick(pickable.includes(stop) ? stop : nearestTo(pickable, stop.x)),
        (stop) => [
          make("div", "strong", stop.heading),
          listValues(stop, one(".rate-sites", pane) ?? names, isBySite ? SITES_IN_A_TOOLTIP : 0),
        ],
      );
    return plot.appendChild(make("div", "picked-mark"));
  });

  onAddress(["snapshot"], (address) => {
    const snapshot = snapshots.find(({ number }) => number === address.snapshot);
    for (const element of [picked, ...marks]) element.hidden = !snapshot;
    if (!snapshot) return;
    for (const mark of marks) mark.style.left = `${100 * snapshot.x}%`;
    const close = button("Close", () => pick(undefined));
    picked.replaceChildren(
      make("p", "tools", make("b", "", snapshot.heading), close),
      listValues(snapshot, names, Infinity),
      nextStep(snapshot),
    );
  });
}
