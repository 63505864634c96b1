// What a search matches, and how well.
import { all } from "./dom.js";

/** Ranks, the best first. */
const [EXACT, OTHER_CASE, EXACT_FILE, LAST_PARTS, WHOLE_PART, START_OF_PART, IN_NAME, IN_PLACE] =
  Array(8).keys();
export const NO_MATCH = Infinity;

/** For "cache": `cache`, `Cache`, `lru::Cache`, `Cache::insert`, `CacheLine`, `uncached`.
 * @type {(name: string, query: string) => number} */
export function rankName(name, query) {
  if (!query) return NO_MATCH;
  if (name === query) return EXACT;
  const [text, wanted] = [name.toLowerCase(), query.toLowerCase()];
  if (text === wanted) return OTHER_CASE;
  let best = NO_MATCH;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const after = text.slice(at + wanted.length);
    const startsPart = !/\w/.test(text[at - 1] ?? "");
    const rank = !after ? LAST_PARTS : /^\w/.test(after) ? START_OF_PART : WHOLE_PART;
    best = Math.min(best, startsPart ? rank : IN_NAME);
  }
  return best;
}

/** A query with a line, such as src/indexer.cpp:57, means that line and not 570. One for index.c
 * prefers that file to index.cpp.
 * @type {(place: string, query: string) => number} */
export function rankPlace(place, query) {
  const [text, wanted] = [place.toLowerCase(), query.toLowerCase().replace(/.*\/(?=.)/, "")];
  if (!text.includes(wanted)) return NO_MATCH;
  const hasLine = /:\d+$/.test(wanted);
  const [location] = text.match(hasLine ? /^.*:\d+/ : /^.*(?=:\d+)/) ?? [text];
  if (`/${location}`.endsWith(`/${wanted}`)) return EXACT_FILE;
  return hasLine ? NO_MATCH : IN_PLACE;
}

/** @type {(entry: HTMLElement, query: string) => number} */
function rankEntry(entry, query) {
  const { name = "", places = "" } = entry.dataset;
  return Math.min(rankName(name, query), ...places.split("|").map((place) => rankPlace(place, query)));
}

/** @type {(entry: HTMLElement, query: string) => number} */
function rankSignature(entry, query) {
  const heading = entry.querySelector(".signature") ?? entry.querySelector(".fn");
  return rankName(heading?.textContent ?? "", query);
}

/**
 * @typedef {object} Matches
 * @property {string} query empty if there is no search
 * @property {Map<string, number>} ranks of the blame entries that match, by their id
 */

/** @type {Matches} */
let lastMatches = { query: "", ranks: new Map() };

/** For when Blame has other entries. */
export function forgetMatches() {
  lastMatches = { query: "", ranks: new Map() };
}

/** @type {(search: string | undefined) => Matches} */
export function matchesOf(search) {
  const query = search?.trim() ?? "";
  if (query === lastMatches.query) return lastMatches;
  lastMatches = { query, ranks: new Map() };
  // Signatures count only if no name or file matches: load(Cache&) is no answer to "Cache".
  for (const rankOf of [rankEntry, rankSignature])
    for (const entry of query && !lastMatches.ranks.size ? all(".blame tbody") : []) {
      const rank = rankOf(entry, query);
      if (rank !== NO_MATCH) lastMatches.ranks.set(entry.id, rank);
    }
  return lastMatches;
}
