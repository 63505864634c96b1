// Prints a row of Markdown for a report in Chromium: how long until its first screen is painted,
// until its script has run, and from a change of span to the next frame. Each is the median of five,
// with the processor time of the page's main thread after it.
//
//     node tests/bench/page.js NAME report.html
"use strict";

const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROUNDS = 5;

function median(rounds, key) {
  const values = rounds.map((round) => round[key]).sort((a, b) => a - b);
  return values.length ? `${values[values.length >> 1].toFixed(0)} ms` : "";
}

/** Runs in the page. */
async function loadTimes() {
  const painted = await new Promise((resolve) =>
    new PerformanceObserver((list) => resolve(list.getEntries()[0].startTime)).observe({
      type: "paint",
      buffered: true,
    }),
  );
  return { painted, ready: performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd };
}

/** Runs in the page. */
async function changeSpan(round) {
  const slider = document.querySelector(".span-controls input");
  const start = performance.now();
  slider.value = Math.floor((slider.max * (round + 1)) / 7);
  slider.dispatchEvent(new Event("change"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { changed: performance.now() - start };
}

async function main([name, file]) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");

  async function threadTime() {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find((metric) => metric.name === "ThreadTime").value;
  }

  async function rounds(work) {
    const results = [];
    for (let round = 0; round < ROUNDS; round++) {
      const start = await threadTime();
      results.push({ ...(await work(round)), processor: (await threadTime()) - start });
    }
    return results;
  }

  await page.goto(pathToFileURL(file).href);
  const loads = await rounds(async () => (await page.reload(), page.evaluate(loadTimes)));
  const hasSpans = await page.locator(".span-controls").count();
  const spans = hasSpans ? await rounds((round) => page.evaluate(changeSpan, round)) : [];
  const cells = ["painted", "ready", "processor"].map((key) => median(loads, key));
  cells.push(median(spans, "changed"), median(spans, "processor"));
  console.log(`| ${name} | ${cells.join(" | ")} |`);
  await browser.close();
}

main(process.argv.slice(2));
