// The search field, and what a search does to tables and trees. Blame and the flame graph follow
// the search themselves.
import { currentAddress, onAddress, onPlace } from "./address.js";
import { all, closedFoldsAround, closest, make, one } from "./dom.js";
import { NO_MATCH, matchesOf, rankName, rankPlace } from "./matching.js";
import { change, follow, placeOf } from "./navigation.js";
import { selectionKeys } from "./selected_views.js";

/** @typedef {import("./address.js").Address} Address */
/** @typedef {import("./matching.js").Matches} Matches */

/** What a row or a context names: the ids that it links to, its names and its places.
 * @typedef {{ids: string[], names: string[], places: string[]}} Mentions */

/** Reading them anew at each key would take most of a search's time. @type {WeakMap<Element, Mentions>} */
const knownMentions = new WeakMap();

/** @param {HTMLElement} element */
function mentionsIn(element) {
  const textsOf = (/** @type {string} */ selector) => [
    ...new Set(all(selector, element).map((each) => each.textContent ?? "")),
  ];
  const mentions = knownMentions.get(element) ?? {
    ids: all("a.fn", element).map(placeOf),
    names: textsOf(".fn, .through"),
    places: textsOf(".place"),
  };
  knownMentions.set(element, mentions);
  return mentions;
}

/** Whether `element` names a function or a place that matches.
 * @type {(element: HTMLElement, matches: Matches) => boolean} */
function namesMatch(element, { query, ranks }) {
  const { ids, names, places } = mentionsIn(element);
  return (
    ids.some((id) => ranks.has(id)) ||
    names.some((name) => rankName(name, query) !== NO_MATCH) ||
    places.some((place) => rankPlace(place, query) !== NO_MATCH)
  );
}

/** Says what a search hides of a part, on screen if that is all, and always on paper.
 * @type {(part: HTMLElement, query: string, shown: number, count: number) => void} */
export function tellHidden(part, query, shown, count) {
  if (part.nextElementSibling?.matches(".search-note")) part.nextElementSibling.remove();
  part.hidden = !shown;
  if (shown === count) return;
  const text = shown
    ? `Only the ${shown} of ${count} that match “${query}”.`
    : `Nothing here matches “${query}”.`;
  part.after(make("p", "remark search-note", text));
}

/** @type {(table: HTMLElement, matches: Matches, symbols: Set<string | undefined>) => void} */
function filterRows(table, matches, symbols) {
  /** A row, with the rows of further frames under it. @type {HTMLElement[][]} */
  const groups = [];
  for (const row of all("tbody tr", table))
    if (row.matches(".continues") && groups.length) groups[groups.length - 1].push(row);
    else groups.push([row]);
  let shown = 0;
  for (const rows of groups) {
    const isShown =
      !matches.query ||
      rows.some((row) => namesMatch(row, matches)) ||
      rows[0].dataset.callers?.split(" ").some((symbol) => symbols.has(symbol));
    for (const row of rows) row.hidden = !isShown;
    if (isShown) shown++;
  }
  tellHidden(closest(table, ".scroller") ?? table, matches.query, shown, groups.length);
}

/** The folds that the search opened, to close them when it changes. @type {HTMLElement[]} */
let foldsOpenedBySearch = [];

/** @param {Matches} matches */
function markContexts(matches) {
  for (const fold of foldsOpenedBySearch) fold.removeAttribute("open");
  foldsOpenedBySearch = [];
  for (const context of all(".context")) {
    const isMatch = matches.query !== "" && namesMatch(context, matches);
    context.classList.toggle("matched", isMatch);
    for (const fold of isMatch ? closedFoldsAround(context) : []) {
      fold.setAttribute("open", "");
      foldsOpenedBySearch.push(fold);
    }
  }
}

/** The id of the best entry of Blame, however that is sorted, or else of the first row that matches.
 * @param {Matches} matches */
function bestMatch(matches) {
  const [best] = [...matches.ranks].sort(([, a], [, b]) => a - b);
  const rows = all(".searchable tr[id], .context").filter((row) => !closest(row, "[hidden]"));
  return best?.[0] ?? rows.find((row) => namesMatch(row, matches))?.id;
}

export function setUpSearch() {
  if (!one(".blame, .searchable, .flame, .tree")) return;
  const field = make("input", "");
  const count = make("output", "");
  let hasFiltered = false;
  field.type = "search";
  field.placeholder = "Search  /";
  field.ariaLabel = "Search for a function, a file, or file:line";
  // A search is one step of Back, however many keys it takes.
  /** @type {Address | undefined} */
  let typed;
  field.addEventListener("input", () => {
    change({ search: field.value }, null, typed === currentAddress());
    typed = currentAddress();
  });
  field.addEventListener("keydown", ({ key }) => {
    const place = key === "Enter" && field.value && bestMatch(matchesOf(field.value));
    if (place) follow({ place });
  });
  one("nav > div")?.append(make("div", "search", count, field));

  onPlace((address, place) => {
    const matches = matchesOf(address.search);
    const entry = closest(place, ".blame tbody");
    const row = closest(place, ".searchable tr");
    if (!matches.query) return;
    if (entry ? !matches.ranks.has(entry.id) : row && !namesMatch(row, matches))
      address.search = undefined;
  });
  onAddress(["search", ...selectionKeys(), "sites"], ({ search = "" }) => {
    const entries = search ? all(".blame tbody") : [];
    const matches = matchesOf(search);
    const found = entries.filter(({ id }) => matches.ranks.has(id));
    const symbols = new Set(found.map((entry) => entry.dataset.symbol));
    if (field.value !== search) field.value = search;
    count.value = matches.query && entries.length ? `${found.length} of ${entries.length}` : "";
    if (!matches.query && !hasFiltered) return;
    for (const table of all(".searchable")) filterRows(table, matches, symbols);
    markContexts(matches);
    hasFiltered = matches.query !== "";
  });
}
