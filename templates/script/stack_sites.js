// The sites of a selection, each with its line and callers as lib/analysis/cause.c finds them.
import { addAmount, groupedBy, largestShares, newTally, shareIn } from "./stack_sums.js";
import { ENTRY, FRAME } from "./stack_table.js";

/** @typedef {import("./stack_sums.js").Sums} Sums */
/** Its members are entries. @typedef {import("./stack_sums.js").Share} Site */
/** An entry on its way from its site outward. @typedef {{site: number, node: number, weight: number}} Climber */

const CALLERS_IN_A_CHAIN = 3;

/** The largest first. @type {(sums: Sums) => Site[]} */
export function sitesOf({ table, figures, siteOf }) {
  const sites = newTally(table.functions.length);
  for (let entry = 0; entry < siteOf.length; entry++) {
    if (!siteOf[entry]) continue;
    const site = shareIn(sites, table.functionOf[siteOf[entry]]);
    addAmount(site, figures, entry);
    site.members.push(entry);
  }
  return largestShares(sites);
}

/**
 * The group with the most weight, unless those with the key 0 have more than half. `others` counts
 * the other groups if it has no more than half itself.
 * @type {(climbers: Climber[], keyOf: (climber: Climber) => number) => {members: Climber[], others: number} | undefined}
 */
function leadingGroup(climbers, keyOf) {
  const groups = [...groupedBy(climbers, keyOf)].map(([key, members]) => ({
    key,
    members,
    weight: members.reduce((sum, { weight }) => sum + weight, 0),
  }));
  const whole = groups.reduce((sum, { weight }) => sum + weight, 0);
  const leader = groups.filter(({ key }) => key).sort((a, b) => b.weight - a.weight)[0];
  if (!leader || groups.some(({ key, weight }) => !key && 2 * weight > whole)) return undefined;
  return { members: leader.members, others: 2 * leader.weight > whole ? 0 : groups.length - 1 };
}

/** An indirect leak is fixed where the block that holds it is lost, so direct ones take its place.
 * @type {(sums: Sums, site: Site) => Climber[]} */
function climbersOf({ table, figures, siteOf }, site) {
  const entries = site.members.filter((entry) => figures.values[entry]);
  const flagsOf = (/** @type {number} */ entry) => table.entries[entry].flags;
  const [direct, indirect] = [ENTRY.LEAKS_DIRECTLY, ENTRY.LEAKS_INDIRECTLY].map((kind) =>
    entries.reduce((sum, entry) => sum + (flagsOf(entry) & kind ? figures.values[entry] : 0), 0),
  );
  return entries
    .filter((entry) => !direct || !(flagsOf(entry) & ENTRY.LEAKS_INDIRECTLY))
    .map((entry) => ({
      site: siteOf[entry],
      node: siteOf[entry],
      weight:
        figures.values[entry] * (flagsOf(entry) & ENTRY.LEAKS_DIRECTLY ? 1 + indirect / direct : 1),
    }));
}

/** Equal for frames on one line, and never 0. @param {import("./stack_table.js").HeldFrame} frame */
export const lineKeyOf = ({ place, line }) => 1 + place + line * 2 ** 21;

/**
 * The frame that allocates most, the callers for as long as one dominates, and the nodes of the
 * largest stack that has them.
 * @param {Sums} sums
 * @param {Site} site
 */
export function causeOf(sums, site) {
  const { frames, frameOf, functionOf, functions } = sums.table;
  let climbers = climbersOf(sums, site);
  const line = leadingGroup(climbers, ({ node }) => lineKeyOf(frames[frameOf[node]]));
  const frame = line && frames[frameOf[line.members[0].node]];
  const named = [site.id];
  const isPassedOver = (/** @type {number} */ node) =>
    named.includes(functionOf[node]) ||
    !functions[functionOf[node]].isCode ||
    frames[frameOf[node]].flags & FRAME.PLUMBING;
  let otherCallers = 0;
  while (!otherCallers && named.length <= CALLERS_IN_A_CHAIN) {
    for (const climber of climbers)
      while (climber.node && isPassedOver(climber.node)) climber.node = sums.callerOf[climber.node];
    const caller = leadingGroup(climbers, ({ node }) => functionOf[node]);
    if (!caller) break;
    climbers = caller.members;
    otherCallers = caller.others;
    named.push(functionOf[climbers[0].node]);
  }
  const stack = [];
  const largest = climbers.reduce((best, each) => (each.weight > best.weight ? each : best));
  for (let node = largest.site; node; node = sums.callerOf[node]) stack.push(node);
  return {
    frame,
    otherLines: frame?.line ? (line?.others ?? 0) : 0,
    callers: named.slice(1),
    otherCallers,
    stack,
  };
}
