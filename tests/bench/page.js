// Prints a row of Markdown for a report in Chromium: how long until its first screen is painted,
// until its script has run, and the processor time of the page's main thread for that. Then the
// processor time from each kind of change to the next frame, with the flame graph on the screen, and
// lastly with Blame. Each is the median of five.
//
//     node tests/bench/page.js NAME report.html
"use strict";

const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROUNDS = 5;
const COLUMNS = [
  "painted",
  "ready",
  "processor",
  "first",
  "focus",
  "hide",
  "fold",
  "flip",
  "span",
  "clear",
  "metric",
  "blame",
];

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
  const entries = [...document.querySelectorAll("#top .name > a.fn:not(.faint)")].map((link) =>
    document.getElementById(link.hash.slice(1)),
  );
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
    metric: { metric },
    scroll: { place: "blame", metric },
    blame: { place: "blame", metric, hide: site },
  };
}

/** Runs in the page. It marks the change and the end of the next frame, before
 * what is off the screen catches up. */
async function show([timer, hash]) {
  const painted = new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(void performance.mark(timer)))),
  );
  performance.mark(timer);
  history.pushState(null, "", hash);
  dispatchEvent(new Event("popstate"));
  await painted;
  await new Promise((resolve) => requestIdleCallback(resolve));
}

/** By timer, the milliseconds for which the main thread ran between its two marks. */
function timersIn(trace) {
  const events = JSON.parse(trace).traceEvents;
  const timers = COLUMNS.map((timer) => [timer, events.filter(({ name }) => name === timer)]);
  return Object.fromEntries(
    timers.flatMap(([timer, [start, end]]) =>
      end ? [[timer, Math.abs(end.tts - start.tts) / 1000]] : [],
    ),
  );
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
    await page.evaluate(show, ["start", "#flame"]);
    await browser.startTracing(page, { categories: ["blink.user_timing"] });
    for (const [change, { place = "flame", ...parameters }] of Object.entries(changes))
      await page.evaluate(show, [change, `#${place}?${new URLSearchParams(parameters)}`]);
    rounds.push({ ...round, ...timersIn(await browser.stopTracing()) });
  }
  const cells = COLUMNS.map((key) => median(rounds, key));
  console.log(`| ${name} | ${cells.join(" | ")} |`);
  await browser.close();
}

main(process.argv.slice(2));
