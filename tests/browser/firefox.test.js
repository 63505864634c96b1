// A smoke test in Debian's Firefox, which Playwright cannot drive. A page of our own holds the
// report in a frame, uses it, and posts what it saw.
"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { text } = require("node:stream/consumers");
const { test } = require("node:test");
const { report, sample, write } = require("./support.js");

/** Runs in Firefox. */
async function useReport(frame) {
  const { document: page, history, location } = frame.contentWindow;
  const shown = (selector) => [...page.querySelectorAll(selector)].filter((e) => e.offsetHeight);
  const seen = { tabs: shown('[aria-pressed="true"]').map((tab) => tab.textContent) };

  const field = page.querySelector(".search input");
  field.value = "Cache";
  field.dispatchEvent(new Event("input"));
  field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  const { top } = page.querySelector(".target").getBoundingClientRect();
  seen.found = page.querySelector(".target").dataset.name;
  seen.isInSight = top > 0 && top < frame.clientHeight;

  const slider = page.querySelector(".span-controls input");
  slider.value = 3;
  slider.dispatchEvent(new Event("change"));
  const sites = () => shown("#top .selected tbody tr").map(({ cells }) => [...cells].map((cell) => cell.textContent));
  seen.spanSite = sites()[0].slice(0, 4);

  history.back();
  await new Promise((resolve) => frame.contentWindow.addEventListener("popstate", resolve));
  seen.afterBack = location.hash.replace(/-\w{8}\?/, "?");

  location.hash = "#top?span=start..peak&figure=end-bytes";
  await new Promise((resolve) => frame.contentWindow.addEventListener("hashchange", resolve));
  seen.caption = page.querySelector("#top .selected .caption").textContent;
  page.querySelector("#top .selected .filter-opener").click();
  page.querySelector('.filter-menu [aria-label^="Hide"]').click();
  seen.afterHiding = sites()[0].slice(1, 3);
  page.querySelector("#flame .selection-tools input").click();
  seen.flipped = [...page.querySelectorAll("#flame .selected .drawing > *")].slice(1, 3).map((box) => box.dataset.name);
  page.querySelector('nav a[href="#blame"]').click();
  seen.blame = [...page.querySelectorAll("#f-main .function td")].map((cell) => cell.firstChild.textContent);
  await fetch("/seen", { method: "POST", body: JSON.stringify(seen) });
}

const HARNESS = `<!DOCTYPE html><iframe src="/report" width="1200" height="700"></iframe><script>
  const fail = (error) => fetch("/seen", { method: "POST", body: JSON.stringify({ error: String(error) }) });
  onload = () => (${useReport})(document.querySelector("iframe")).catch(fail);</script>`;

test("Firefox shows tabs, searches, selects and filters a span, and goes back", { timeout: 240000 }, async (t) => {
  const page = fs.readFileSync(report(sample("regression/new.massif")));
  const server = http.createServer(async (request, response) => {
    if (request.url === "/seen") server.emit("seen", JSON.parse(await text(request)));
    response.setHeader("Content-Type", "text/html");
    response.end(request.url === "/report" ? page : request.url === "/" ? HARNESS : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());

  // Without name resolution, Firefox reaches none of its own services.
  const profile = path.dirname(write("user.js", 'user_pref("network.dns.disabled", true);\n'));
  const url = `http://127.0.0.1:${server.address().port}/`;
  const firefox = spawn("firefox-esr", ["--headless", "--no-remote", "--profile", profile, url], {
    stdio: "ignore",
    env: { ...process.env, HOME: profile },
    signal: t.signal,
  });
  const ended = once(firefox, "exit");
  const [seen] = await Promise.race([once(server, "seen"), ended]);
  firefox.kill();
  await ended;
  assert.deepEqual(seen, {
    tabs: ["By call site", ...Array(4).fill("At peak")],
    found: "search::Cache::insert",
    isInSight: true,
    spanSite: ["58.0%", "296.4 KiB", "search::Cache::insert", "indexer.cpp:57"],
    afterBack: "#f-search-Cache-insert?search=Cache",
    caption: "1.45 MiB in use at the end of the span from 7.7 M instructions to the peak (45.5 M instructions)",
    afterHiding: ["548.5 KiB", "search::load_index"],
    flipped: ["search::load_index", "main"],
    blame: ["1,287,445"],
  });
});
