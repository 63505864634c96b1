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
    // Nothing may move, since this can be the first half of a double click on a band.
    change({ snapshot: snapshot?.number, span: undefined }, section);
  }

  /** Who allocated in an interval is a question about a span. @param {Snapshot} interval */
  function pickInterval({ row }) {
    change({ span: row.dataset.span, figure: row.dataset.figure, snapshot: undefined }, section);
  }

  /** @param {Snapshot} snapshot */
  const heading = (snapshot) =>
    make(
      "p",
      "tools",
      make("b", "", snapshot.heading),
      button("Close", () => pick(undefined)),
    );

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

  /** What each interval of a rate chart lists when it is picked. @type {Map<string, () => Node[]>} */
  const intervalLists = new Map();
  const marks = all(".plot", section).map((plot) => {
    const pane = closest(plot, ".pane") ?? section;
    const intervals = all(".intervals tbody tr", pane).map(readSnapshot);
    const isBySite = intervals.length > 0 || pane.dataset.key === "sites";
    const stops = intervals.length ? intervals : isBySite && detailed.length ? detailed : snapshots;
    const siteNames = one(".rate-sites", pane) ?? names;
    for (const interval of intervals)
      intervalLists.set(`${interval.row.dataset.span} ${interval.row.dataset.figure}`, () => [
        heading(interval),
        listValues(interval, siteNames, Infinity),
      ]);
    if (stops.length)
      setUpPlot(plot, stops, intervals.length ? pickInterval : pick, (stop) => [
        make("div", "strong", stop.heading),
        listValues(stop, siteNames, isBySite ? SITES_IN_A_TOOLTIP : 0),
      ]);
    return plot.appendChild(make("div", "picked-mark"));
  });

  onAddress(["snapshot", "span", "figure"], (address) => {
    const snapshot = snapshots.find(({ number }) => number === address.snapshot);
    const listInterval = intervalLists.get(`${address.span} ${address.figure}`);
    picked.hidden = !snapshot && !listInterval;
    for (const mark of marks) mark.hidden = !snapshot;
    if (listInterval) picked.replaceChildren(...listInterval());
    if (!snapshot) return;
    for (const mark of marks) mark.style.left = `${100 * snapshot.x}%`;
    picked.replaceChildren(
      heading(snapshot),
      listValues(snapshot, names, Infinity),
      nextStep(snapshot),
    );
  });
}
