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
    new PerformanceObserver((list) => {
      const [entry] = list.getEntriesByName("first-contentful-paint");
      if (entry) resolve(entry.startTime);
    }).observe({ type: "paint", buffered: true }),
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
  return performance.now() - start;
}

async function main([name, file]) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });

  async function threadTime() {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find((metric) => metric.name === "TaskDuration").value;
  }

  await page.goto(pathToFileURL(file).href);
  const [loads, spans] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    await page.reload(); // The thread's time starts again at 0.
    loads.push({ ...(await page.evaluate(loadTimes)), processor: await threadTime() });
  }
  const hasSpans = await page.locator(".span-controls").count();
  for (let round = 0; hasSpans && round < ROUNDS; round++) {
    const start = await threadTime();
    const changed = await page.evaluate(changeSpan, round);
    spans.push({ changed, processor: (await threadTime()) - start });
  }
  const cells = ["painted", "ready", "processor"].map((key) => median(loads, key));
  cells.push(median(spans, "changed"), median(spans, "processor"));
  console.log(`| ${name} | ${cells.join(" | ")} |`);
  await browser.close();
}

main(process.argv.slice(2));
