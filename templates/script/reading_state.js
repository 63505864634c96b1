// What the reader changes without a control, and the address holds all the same: the section that
// was scrolled to, and the folds that were opened or closed, as in open=top:2 for the third in #top.
import { amendAddress, currentAddress, onAddress } from "./address.js";
import { all, closest } from "./dom.js";
import { selectionKeys } from "./selected_views.js";

const SETTLING_MS = 400;
const FOLD_STATES = /** @type {const} */ (["open", "closed"]);

/** @param {Element} part */
const foldsIn = (part) => all("details:not(.pane)", part);

/** @param {HTMLElement} fold */
function keyOfFold(fold) {
  const part = closest(fold.parentNode, "[id]");
  return part ? `${part.id}:${foldsIn(part).indexOf(fold)}` : undefined;
}

/** @param {string} key */
function foldWithKey(key) {
  const [, id = "", index] = key.match(/^(.*):(\d+)$/) ?? [];
  const part = document.getElementById(id);
  return part ? foldsIn(part)[Number(index)] : undefined;
}

/** @param {string | undefined} text */
const foldKeysIn = (text) => text?.split(" ").filter(Boolean) ?? [];

function followFolds() {
  /** The folds that the address has changed, and whether each was open. @type {Map<HTMLElement, boolean>} */
  const changed = new Map();
  onAddress([...FOLD_STATES, ...selectionKeys(), "sites"], (address) => {
    for (const [fold, wasOpen] of changed) fold.toggleAttribute("open", wasOpen);
    changed.clear();
    for (const state of FOLD_STATES)
      for (const fold of foldKeysIn(address[state]).flatMap((key) => foldWithKey(key) ?? [])) {
        changed.set(fold, state !== "open");
        fold.toggleAttribute("open", state === "open");
      }
  });
  addEventListener("click", (event) => {
    const fold = closest(event.target, "details:not(.pane) > summary")?.parentElement;
    const key = fold && keyOfFold(fold);
    if (!key || event.defaultPrevented || closest(event.target, "a")) return;
    event.preventDefault();
    const opens = !fold.hasAttribute("open");
    const [wanted, undone] = opens ? FOLD_STATES : FOLD_STATES.toReversed();
    const [listed, opposite] = [wanted, undone].map((state) => foldKeysIn(currentAddress()[state]));
    amendAddress(
      opposite.includes(key)
        ? { [undone]: opposite.filter((other) => other !== key).join(" ") }
        : { [wanted]: [...new Set([...listed, key])].join(" ") },
    );
    // A search or a link may have opened a fold that the address already calls closed.
    fold.toggleAttribute("open", opens);
  });
}

/** The address keeps its place for as long as any of that place's section is on the screen. */
function noteSection() {
  const boxOf = (/** @type {Element} */ element) => element.getBoundingClientRect();
  const named = closest(document.getElementById(currentAddress().place ?? ""), "section");
  if (named && boxOf(named).bottom > innerHeight / 4 && boxOf(named).top < innerHeight) return;
  const place = scrollY
    ? all("section").find((section) => boxOf(section).bottom > innerHeight / 4)?.id
    : "";
  if ((place ?? "") !== (currentAddress().place ?? "")) amendAddress({ place });
}

export function setUpReadingState() {
  let settling = 0;
  followFolds();
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(noteSection, SETTLING_MS);
  });
}
