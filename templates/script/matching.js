// What a search matches, and how well.
import { all } from "./dom.js";

/** Ranks, the best first. */
const [EXACT, OTHER_CASE, LAST_PARTS, WHOLE_PART, START_OF_PART, IN_NAME, IN_PLACE, IN_SIGNATURE] =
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

/** A query with a line, such as src/indexer.cpp:57, means that line and not 570.
 * @type {(place: string, query: string) => boolean} */
export function matchesPlace(place, query) {
  const [text, wanted] = [place.toLowerCase(), query.toLowerCase().replace(/.*\/(?=.)/, "")];
  return /:\d+$/.test(wanted) ? `/${text}`.endsWith(`/${wanted}`) : text.includes(wanted);
}

/** @type {(entry: HTMLElement, query: string) => number} */
function rankEntry(entry, query) {
  const { name = "", places = "" } = entry.dataset;
  const rank = rankName(name, query);
  if (rank !== NO_MATCH) return rank;
  if (places.split("|").some((place) => matchesPlace(place, query))) return IN_PLACE;
  const heading = entry.querySelector(".signature") ?? entry.querySelector(".fn");
  return rankName(heading?.textContent ?? "", query) === NO_MATCH ? NO_MATCH : IN_SIGNATURE;
}

/**
 * @typedef {object} Matches
 * @property {string} query empty if there is no search
 * @property {Map<string, number>} ranks of the blame entries that match, by their id
 */

/** @type {Matches} */
let lastMatches = { query: "", ranks: new Map() };

/** @type {(search: string | undefined) => Matches} */
export function matchesOf(search) {
  const query = search?.trim() ?? "";
  if (query === lastMatches.query) return lastMatches;
  lastMatches = { query, ranks: new Map() };
  for (const entry of query ? all(".blame tbody") : []) {
    const rank = rankEntry(entry, query);
    if (rank !== NO_MATCH) lastMatches.ranks.set(entry.id, rank);
  }
  return lastMatches;
}
