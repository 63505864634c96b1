// Links, history and scrolling. The browser cannot restore the position itself, since the height
// of everything above depends on the address.
import {
  currentAddress,
  drawAddress,
  formatAddress,
  onAddress,
  parseAddress,
  revealing,
} from "./address.js";
import { all, closedFoldsAround, closest, one } from "./dom.js";

/** @typedef {import("./address.js").Address} Address */
/** An element, by the nearest id around it and its index among the controls in there.
 * @typedef {{id: string, index: number}} Control */
/** An element, how far below the window's top it stands, and what has the keyboard's focus.
 * @typedef {{id: string, top: number, focus?: Control}} Position */

/** Pixels from the window's top: the first line that no sticky bar covers. */
const READING_LINE = 150;
/** Safari refuses more than about three changes of history in a second. */
const SAVING_DELAY_MS = 350;

const topOf = (/** @type {Element} */ element) => element.getBoundingClientRect().top;

const sectionInView = () => all("section").findLast((section) => topOf(section) < READING_LINE);

/** The address's place while it is on the screen, or else what the reader has scrolled to. */
function placeInView() {
  const place = document.getElementById(currentAddress().place ?? "");
  const box = place?.getBoundingClientRect();
  if (box?.height && box.top >= 0 && box.top < innerHeight) return place;
  const section = sectionInView();
  const entries = section ? all(".blame tbody:not([hidden])", section) : [];
  return entries.findLast((entry) => topOf(entry) < READING_LINE) ?? section ?? null;
}

const controlsIn = (/** @type {string} */ id) =>
  all("a, button, summary, input, [tabindex]", document.getElementById(id) ?? document);

/** @returns {Control} */
function focusedControl() {
  const control = /** @type {HTMLElement} */ (document.activeElement);
  const id = closest(control, "[id]")?.id ?? "";
  return { id, index: controlsIn(id).indexOf(control) };
}

/** @param {HTMLElement | null} element */
function focusOn(element) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}

function savePosition() {
  const place = placeInView();
  const top = place ? topOf(place) : -scrollY;
  history.replaceState({ id: place?.id ?? "", top, focus: focusedControl() }, "");
}

/** A row means little without its headings, so it brings its section along if both fit. Otherwise
 * it stands in the middle, among its neighbours. @param {HTMLElement} row */
function scrollToRow(row) {
  closest(row, "section")?.scrollIntoView();
  if (row.getBoundingClientRect().bottom > innerHeight) row.scrollIntoView({ block: "center" });
}

/** @type {(id: string | undefined, top?: number) => void} */
function scrollToPlace(id, top) {
  const place = document.getElementById(id ?? "");
  if (!place) return scrollTo(0, -(top ?? 0));
  for (const fold of closedFoldsAround(place)) fold.setAttribute("open", "");
  if (place.matches("tr, .context")) scrollToRow(place);
  else place.scrollIntoView();
  if (top !== undefined) scrollBy(0, topOf(place) - top);
}

/** @type {(address: Address, replaces: boolean) => void} */
function enter(address, replaces) {
  const hash = formatAddress(address);
  if (replaces || hash === location.hash) {
    history.replaceState(null, "", hash);
  } else {
    savePosition();
    history.pushState(null, "", hash);
  }
  drawAddress(address);
}

/** Goes to a place, as a link does. @param {Address} changes */
export function follow(changes) {
  enter(revealing({ ...currentAddress(), ...changes }), false);
  scrollToPlace(changes.place);
  focusOn(document.getElementById(changes.place ?? ""));
}

/**
 * Changes what the page shows, and keeps the reader's place where it is on the screen.
 * @param {Address} changes
 * @param {Element | null} [control] what the reader used, if that is in a section
 * @param {boolean} [replaces] for a change too small to be a step of Back
 */
export function change(changes, control = null, replaces = false) {
  const inView = control ?? placeInView();
  const section = closest(inView, "section");
  // The change may hide a pane, or with a search an entry, so only a section is sure to stay.
  const isEntry = !control && inView?.matches(".blame tbody") && !("search" in changes);
  const place = isEntry ? inView : section;
  const fixed = control ?? place;
  const top = fixed ? topOf(fixed) : 0;
  enter({ ...currentAddress(), place: place?.id, ...changes }, replaces);
  if (!fixed) return;
  scrollBy(0, topOf(fixed) - top);
  if (fixed.getBoundingClientRect().bottom < READING_LINE && !control) fixed.scrollIntoView();
}

/** A link's place, and what it or the part around it asks for in `data-address`.
 * @param {HTMLElement} link */
function changesOf(link) {
  const wanted = closest(link, "[data-address]")?.dataset.address ?? "";
  return parseAddress(`#${placeOf(link)}?${wanted}`);
}

/** The id that a link leads to. @param {Element} link */
export const placeOf = (link) => (link.getAttribute("href") ?? "").slice(1).split("?")[0];

/** @param {MouseEvent} event */
function onLinkClick(event) {
  const link = closest(event.target, 'a[href^="#"]');
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(changesOf(link));
}

/** A link that is copied or opened in a new tab needs the whole address. @param {MouseEvent} event */
function completeLink(event) {
  const link = closest(event.target, 'a[href^="#"]');
  const isPlainClick =
    event.type === "pointerdown" &&
    !(event.button || event.ctrlKey || event.metaKey || event.shiftKey);
  if (link && !isPlainClick)
    link.setAttribute("href", formatAddress({ ...currentAddress(), ...changesOf(link) }));
}

function showLocation() {
  const address = revealing(parseAddress(location.hash));
  /** @type {Position | null} */
  const position = history.state;
  drawAddress(address);
  if (position) scrollToPlace(position.id, position.top);
  else if (address.place || scrollY) scrollToPlace(address.place);
}

/** After Back, the keyboard goes on from the link that was followed, or else from the place. */
function restoreFocus() {
  /** @type {Control} */
  const { id, index } = history.state?.focus ?? { id: "", index: -1 };
  focusOn(controlsIn(id)[index] ?? document.getElementById(id || (currentAddress().place ?? "")));
}

function markCurrentSection() {
  const current = sectionInView()?.id;
  for (const link of all("nav li a"))
    link.ariaCurrent = placeOf(link) === current ? "location" : null;
}

/** Call it last: it draws the widgets for the first time. */
export function startNavigation() {
  // A class stands in for :target, which knows neither parameters nor pushState.
  onAddress(["place"], ({ place }) => {
    one(".target")?.classList.remove("target");
    document.getElementById(place ?? "")?.classList.add("target");
  });
  let saving = 0;
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    markCurrentSection();
    clearTimeout(saving);
    saving = setTimeout(savePosition, SAVING_DELAY_MS);
  });
  addEventListener("click", onLinkClick);
  addEventListener("pointerdown", completeLink);
  addEventListener("contextmenu", completeLink);
  addEventListener("popstate", showLocation);
  addEventListener("popstate", restoreFocus);
  showLocation();
  // While it loads, a browser scrolls to a bare anchor once more by itself.
  addEventListener("load", () => history.state && showLocation());
}
