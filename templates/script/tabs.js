// Tabs. A pane names the parameter of the address that selects it, and the value: all panes of
// one metric switch together, and a pane such as tree=zero-access overrides the metric in its part.
import { currentAddress, onAddress, onPlace } from "./address.js";
import { all, button, closest, make, one } from "./dom.js";
import { change } from "./navigation.js";

/** @typedef {import("./address.js").Address} Address */
/** @typedef {{parameter: string, key: string, label: string}} Tab */

/** @type {(pane: HTMLElement) => Tab} */
const tabOf = (pane) => ({
  parameter: pane.dataset.parameter ?? "",
  key: pane.dataset.key ?? "",
  label: one("summary", pane)?.textContent ?? "",
});

/** The page's metrics, the default first. */
export function metricTabs() {
  const group = one('.pane[data-parameter="metric"]')?.parentElement;
  return group ? all(':scope > [data-parameter="metric"]', group).map(tabOf) : [];
}

/** @type {(tabs: Tab[], address: Address) => Tab} */
export function chosenTab(tabs, address) {
  const named = tabs.filter(({ parameter, key }) => address[parameter] === key);
  return named.find(({ parameter }) => parameter !== "metric") ?? named[0] ?? tabs[0];
}

/** What selects `tab` among `tabs`. @type {(tabs: Tab[], tab: Tab) => Address} */
function selecting(tabs, tab) {
  /** @type {Address} */
  const changes = tab.parameter === "metric" ? { "sort-blame": undefined } : {};
  for (const { parameter } of tabs) if (parameter !== "metric") changes[parameter] = undefined;
  return { ...changes, [tab.parameter]: tab === tabs[0] ? undefined : tab.key };
}

/**
 * @param {Tab[]} tabs
 * @param {(index: number) => void} display
 * @param {boolean} [isSticky] then the reader's place is what lies under the bar, not the bar
 */
export function makeTabs(tabs, display, isSticky = false) {
  const bar = make("div", "tabs");
  const buttons = tabs.map((tab) =>
    button(tab.label, () => change(selecting(tabs, tab), isSticky ? null : bar), ""),
  );
  bar.append(...buttons);
  onAddress([...new Set(tabs.map(({ parameter }) => parameter))], (address) => {
    const chosen = chosenTab(tabs, address);
    buttons.forEach((each, i) => (each.ariaPressed = String(tabs[i] === chosen)));
    const others = tabs.filter((tab) => tab !== chosen).map(({ label }) => label);
    bar.dataset.printed = `${chosen.label}. Not printed: ${others.join(", ")}.`;
    display(tabs.indexOf(chosen));
  });
  return bar;
}

/** @param {HTMLElement} group */
export function setUpPanes(group) {
  const panes = all(":scope > .pane", group);
  const tabs = panes.map(tabOf);
  if (panes.length < 2) return;
  group.prepend(
    makeTabs(tabs, (index) =>
      panes.forEach((pane, i) => {
        pane.hidden = i !== index;
        pane.toggleAttribute("open", i === index);
      }),
    ),
  );
  onPlace((address, place) => {
    const tab = tabs[panes.findIndex((pane) => pane === closest(place, ".pane"))];
    if (tab && tab !== chosenTab(tabs, address)) Object.assign(address, selecting(tabs, tab));
  });
}

/** @param {Tab[]} tabs of the metrics, or of a span's figures */
export function chooseNextTab(tabs) {
  if (tabs.length < 2) return;
  const next = tabs[(tabs.indexOf(chosenTab(tabs, currentAddress())) + 1) % tabs.length];
  const sameParts = all(`.panes:has(> [data-parameter="${next.parameter}"]) > .pane`).map(tabOf);
  change(selecting([...tabs, ...sameParts], next));
}
