// Sets up the widgets and the shortcuts. The report is complete without its script.
import { currentAddress } from "./address.js";
import { setUpBlame } from "./blame.js";
import { all, one } from "./dom.js";
import { setUpFlame } from "./flame.js";
import { change, startNavigation } from "./navigation.js";
import { setUpReadingState } from "./reading_state.js";
import { setUpSearch } from "./search.js";
import { setUpSelectedViews } from "./selected_views.js";
import { SELECTING_KEYS, measureOf, spanTabs } from "./selection.js";
import { setUpSelectionControls } from "./selection_controls.js";
import { setUpSnapshots } from "./snapshots.js";
import { setUpSorting } from "./sorting.js";
import { setUpSources } from "./source.js";
import { setUpSpan } from "./span.js";
import { stackData } from "./stack_table.js";
import { chooseNextTab, metricTabs, setUpPanes } from "./tabs.js";
import { hideTooltip, setUpTooltip } from "./tooltip.js";
import { setUpTree } from "./tree.js";

const CLEARED_BY_ESCAPE = ["search", "zoom", ...SELECTING_KEYS];
const stacks = stackData();

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const field = /** @type {HTMLInputElement | null} */ (one(".search input"));
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    const set = CLEARED_BY_ESCAPE.filter((key) => currentAddress()[key]);
    hideTooltip();
    if (set.length) change(Object.fromEntries(set.map((key) => [key, undefined])));
  } else if (event.key === "/" && field && event.target !== field) {
    event.preventDefault();
    field.focus({ preventScroll: true });
    field.select();
  } else if (event.key === "m" && event.target !== field) {
    chooseNextTab(
      stacks && measureOf(stacks, currentAddress()).kind === "span"
        ? spanTabs(stacks)
        : metricTabs(),
    );
  }
}

document.documentElement.classList.add("scripted");
setUpTooltip();
// Widgets draw in this order. Panes and selections come before the parts that they hide.
all(".panes").forEach(setUpPanes);
all("#timeline").forEach(setUpSnapshots);
if (stacks) {
  for (const section of all("#timeline")) setUpSpan(section, stacks);
  setUpSelectionControls(stacks);
  setUpSelectedViews(stacks);
}
all(".pane .flame").forEach(setUpFlame);
all(".tree").forEach(setUpTree);
all(".blame").forEach(setUpBlame);
all(".sources").forEach(setUpSources);
all(".sortable").forEach(setUpSorting);
setUpSearch();
setUpReadingState();
addEventListener("keydown", onShortcut);
startNavigation();
