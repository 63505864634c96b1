// Prints a row of Markdown for a report in Chromium: how long until its first screen is painted,
// until its script has run, and the processor time of the page's main thread for that. Then the
// processor time from each kind of change to the next frame. Each is the median of five.
//
//     node tests/bench/page.js NAME report.html
"use strict";

const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROUNDS = 5;
const COLUMNS = ["painted", "ready", "processor", "first", "focus", "hide", "fold", "flip", "span", "clear"];

function median(rounds, key) {
  const values = rounds.flatMap((round) => round[key] ?? []).sort((a, b) => a - b);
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

/** Runs in the page. The names are those of its largest sites. */
function changesToTry() {
  const { metrics, moments } = JSON.parse(document.querySelector("script.stacks").text);
  const entries = [...document.querySelectorAll("#top .name > a.fn:not(.faint)")].map((link) => document.getElementById(link.hash.slice(1)));
  const [site, other] = entries.map((entry) => entry.dataset.name);
  const stops = moments.map(({ name }) => name).filter(Boolean);
  const span = `${stops[stops.length >> 2]}..${stops.at(-1)}`;
  const metric = metrics[1]?.name ?? "";
  return {
    first: { hide: other },
    focus: { focus: site },
    hide: { hide: site, metric },
    fold: { "alloc-fn": site, metric },
    flip: { "alloc-fn": site, metric, flip: 1 },
    ...(stops.length > 1 && { span: { span } }),
    clear: {},
  };
}

/** Runs in the page. */
async function show(hash) {
  history.pushState(null, "", hash);
  dispatchEvent(new Event("popstate"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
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
  const changes = await page.evaluate(changesToTry);
  const rounds = [];
  while (rounds.length < ROUNDS) {
    await page.reload(); // The thread's time starts again at 0.
    const round = { ...(await page.evaluate(loadTimes)), processor: await threadTime() };
    await page.evaluate(show, "#flame");
    await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
    for (const [change, parameters] of Object.entries(changes)) {
      const start = await threadTime();
      await page.evaluate(show, `#flame?${new URLSearchParams(parameters)}`);
      round[change] = (await threadTime()) - start;
    }
    rounds.push(round);
  }
  const cells = COLUMNS.map((key) => median(rounds, key));
  console.log(`| ${name} | ${cells.join(" | ")} |`);
  await browser.close();
}

main(process.argv.slice(2));
