// Searching, and keeping one's bearings after a link, a new order or Back.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const support = require("./support.js");

const { TARGET, assertInSight, report, sample, sharedTab, visibleTexts } = support;

const massif = report(sample("regression/new.massif"));
const trace = report(sample("regression/new.heaptrack.zst"));

async function search(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.type(text);
}

test("a parameter of a caller makes no match, unless nothing else does", async () => {
  const { page, load } = await sharedTab();
  await load(massif, "#?search=Cache");
  assert.deepEqual(await visibleTexts(page, "#top .name .fn"), ["search::Cache::insert"]);
  assert.deepEqual(await visibleTexts(page, ".blame th .fn"), ["search::Cache::insert"]);
  await load(massif, `#?search=${encodeURIComponent("Cache&")}`);
  assert.deepEqual(await visibleTexts(page, ".blame th .fn"), ["search::load_index"]);
});

test("Enter opens the best match, however Blame is sorted", async () => {
  const { page, load } = await sharedTab();
  await load(report(support.trace("names", { "main;a_parse_all": [900, 0], "main;parse": [9, 0] })), "#blame?sort-blame=1");
  await search(page, "parse");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), "parse");
});

test("a container that a site allocates through is found", async () => {
  const { page, load } = await sharedTab();
  await load(trace);
  await search(page, "in list");
  assert.deepEqual(await visibleTexts(page, "#top .name .fn"), ["search::Cache::insert"]);
  await page.keyboard.press("Enter");
  assert.match(await page.locator(TARGET).textContent(), /search::Cache::insert/);
  await assertInSight(page, TARGET);
});

test("a file of exactly that name comes first", async () => {
  const { page, load } = await sharedTab();
  const header = "cmd: a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B=9\nmem_heap_extra_B=0\nmem_stacks_B=0\n";
  const tree = "n3: 9 root\n n0: 5 0x1: f (reindex.c:1)\n n0: 3 0x2: g (index.cpp:1)\n n0: 1 0x3: h (index.c:1)\n";
  await load(report(support.write("files.massif", `${header}heap_tree=peak\n${tree}`)), "#?search=index.c");
  assert.deepEqual(await visibleTexts(page, ".blame th .fn"), ["h", "f", "g"]);
});

test("a search is one step of Back, and takes no other's place", async () => {
  const { page, load } = await sharedTab();
  await load(massif);
  await page.locator("nav a", { hasText: "Tree" }).click();
  await search(page, "cache");
  await page.goBack();
  await page.waitForURL(/#tree$/, { timeout: 5000 });
  assert.equal(await page.locator(".search input").inputValue(), "");
});

test("a new order of Blame shows from its top", async () => {
  const { page, load } = await sharedTab();
  await load(report(sample("heaptrack/sqlite3.zst")), "#blame");
  await page.locator(".blame tbody").nth(30).evaluate((entry) => entry.scrollIntoView());
  await page.locator(".blame").getByRole("button", { name: "Function", exact: true }).click();
  await assertInSight(page, ".blame tbody >> nth=0");
});

test("a finding's link shows its row under the headings", async () => {
  const { page, load } = await sharedTab();
  await load(massif);
  await page.locator('[data-code="growing-site"] .evidence > a').click();
  for (const selector of [TARGET, "#growth h2", "#growth thead"]) await assertInSight(page, selector);
});

test("after Back, the keyboard goes on from the link that it followed", async () => {
  const { page, load } = await sharedTab();
  await load(massif);
  const link = page.locator(".owners a", { hasText: "search::Index::add" });
  await link.focus();
  await page.keyboard.press("Enter");
  await page.goBack();
  assert.equal(await link.evaluate((element) => element === document.activeElement), true);
  await page.goForward();
  assert.equal(await page.locator(":focus th .fn").textContent(), "search::Index::add");
});

test("the way out of a zoom stays in sight in a deep flame graph", async () => {
  const { page, load } = await sharedTab();
  const levels = Array.from({ length: 80 }, (_, depth) => `f${depth}`);
  const stacks = levels.map((_, depth) => `${levels.slice(0, depth + 1).join(";")};leaf${depth} 100\n`);
  await load(report(support.write("deep.folded", stacks.join(""))));
  await page.locator('#flame [data-name="f70"]:visible').click();
  const zoomOut = page.locator("#flame").getByRole("button", { name: "Zoom out" });
  const { y } = await zoomOut.boundingBox();
  assert.ok(y > 46 && y < 200, `it is at ${y}`);
});
