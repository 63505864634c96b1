// The Source section: each cell holds all metrics, and only the chosen one shows.
import { all } from "./dom.js";
import { makeTabs, metricTabs } from "./tabs.js";

/** @param {HTMLElement} sources */
export function setUpSources(sources) {
  const tabs = metricTabs();
  const figures = all(".per-metric", sources);
  if (tabs.length < 2) return;
  const display = (/** @type {number} */ index) => {
    for (const figure of figures) figure.hidden = figure.dataset.metric !== String(index);
  };
  sources.before(makeTabs(tabs, display));
}
