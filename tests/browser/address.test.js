// The address holds what is on the screen; and search.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const support = require("./support.js");

const { TARGET, assertInSight, report, reportDirectory, sample, sharedTab, visibleTexts } = support;

const massif = report(sample("regression/new.massif"));
const dhat = report(sample("regression/new.dhat.json.zst"));

/** 300 functions whose entries differ in height, and whose order differs between metrics. */
const large = report(
  support.trace(
    "large",
    Object.fromEntries(
      Array.from({ length: 900 }, (_, i) => [
        `main;outer${i % 7};middle${(i * i) % 61};site${i % 233}`,
        [100 + i, i % 3 ? 0 : 100 + i],
      ]),
    ),
  ),
);

const hashOf = (page) => page.evaluate(() => location.hash);
const chosenTabs = (page) => visibleTexts(page, '[aria-pressed="true"]');
const firstEntry = (page) => page.locator(".blame tbody:not([hidden]) th .fn").first().textContent();

test("Back, reload and a change of metric keep an entry of a large report in sight", async () => {
  const { page, load } = await sharedTab();
  await load(large);
  const start = `#${await page.locator(support.entry("site200")).getAttribute("id")}`;
  await load(large, start);
  const visited = [];
  for (const relation of ["caller", "callee", "caller", "caller"]) {
    visited.push(await page.locator(TARGET).getAttribute("id"));
    await page.locator(`${TARGET} .${relation} a`).last().dispatchEvent("click");
    await assertInSight(page, TARGET);
  }
  for (const id of visited.toReversed()) {
    await page.goBack();
    await assertInSight(page, `#${id}${TARGET}`);
  }
  await page.reload();
  await assertInSight(page, start);
  await page.keyboard.press("m");
  await assertInSight(page, start);
  await assertInSight(page, "#blame .tabs");
  const tab = await page.locator("#blame .tabs button", { hasText: "Unfreed" }).boundingBox();
  await page.mouse.click(tab.x + 5, tab.y + 5);
  assert.equal(await hashOf(page), `${start}?metric=end-bytes`);
  await assertInSight(page, start);
});

test("a pasted address shows the metric, tab, zoom and search; Back undoes each", async () => {
  const { page, load } = await sharedTab();
  await load(dhat);
  await page.locator("#top").getByRole("button", { name: "Total", exact: true }).click();
  await page.locator("#tree").getByRole("button", { name: "Zero access" }).click();
  await page.locator('#flame-total-bytes [data-name="search::Index::add"]').click();
  await page.locator(".search input").fill("add");
  const shown = async () => ({
    tabs: await chosenTabs(page),
    zoom: await visibleTexts(page, "#flame .tools a"),
    search: await page.locator(".search input").inputValue(),
  });
  const tabs = ["Total", "Total", "Zero access", "Total"];
  const wanted = { tabs, zoom: ["search::Index::add"], search: "add" };
  assert.deepEqual(await shown(), wanted);
  const hash = await hashOf(page);
  await page.goBack();
  assert.deepEqual(await shown(), { ...wanted, search: "" });
  await page.goBack();
  assert.deepEqual(await shown(), { tabs, zoom: [], search: "" });
  await page.goBack();
  assert.deepEqual(await chosenTabs(page), Array(4).fill("Total"));
  await load(dhat, hash);
  assert.deepEqual(await shown(), wanted);
});

test("an old anchor does not bring its tab back", async () => {
  const { page, load } = await sharedTab();
  await load(dhat, "#tree-zero-access");
  await page.locator("#tree").getByRole("button", { name: "Unfreed" }).click();
  await page.reload();
  assert.deepEqual(await chosenTabs(page), Array(4).fill("Unfreed"));
});

test("Back on the index keeps its order", async () => {
  const { page, load } = await sharedTab();
  await load(reportDirectory(sample("regression/old.massif"), sample("regression/new.massif")));
  await page.getByRole("button", { name: "Peak" }).click();
  await page.locator("tbody a").first().click();
  await page.waitForURL(/new\.massif\.html/);
  await page.goBack();
  assert.match(await page.locator("tbody a").first().textContent(), /new\.massif$/);
});

test("search puts an exact name first, then a part of one, then a file or a signature", async () => {
  const { page, load } = await sharedTab();
  await load(massif);
  for (const [query, best] of [
    ["Cache", "search::Cache::insert"],
    ["Index", "search::Index::add"],
    ["indexer.cpp:57", "search::Cache::insert"],
    ["/src/indexer.cpp:57", "search::Cache::insert"],
  ]) {
    await page.locator(".search input").fill(query);
    await page.keyboard.press("Enter");
    assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), best, query);
  }
  assert.match(await page.locator(".search output").textContent(), /^1 of /);
  await load(report(support.write("names.folded", "main;parse_all 90\nmain;parse 1\n")), "#?search=parse");
  assert.equal(await firstEntry(page), "parse");
});

test("search by file dims no box of that file, and no match says so", async () => {
  const { page, load } = await sharedTab();
  await load(massif, "#?search=indexer.cpp");
  const box = '#flame-peak-bytes [data-name="search::Cache::insert"]';
  assert.equal(await page.locator(`${box}:not(.unmatched)`).count(), 1);
  await page.locator(".search input").fill("indexer.cpp:5");
  for (const part of ["#top", "#blame"]) {
    assert.deepEqual(await visibleTexts(page, `${part} th`), []);
    assert.deepEqual(await visibleTexts(page, `${part} .search-note`), [
      "Nothing here matches “indexer.cpp:5”.",
    ]);
  }
});

test("typing neither scrolls the page nor leaves folds open", async () => {
  const { page, load } = await sharedTab();
  await load(large, "#flame");
  const state = () =>
    page.evaluate(() => ({
      top: Math.round(document.querySelector("#flame").getBoundingClientRect().top),
      open: document.querySelectorAll(".branches[open]").length,
    }));
  const before = await state();
  await page.keyboard.press("/");
  await page.keyboard.type("mi");
  const during = await state();
  await page.keyboard.type("x");
  const after = await state();
  // A browser scrolls by whole pixels.
  for (const { top } of [during, after]) assert.ok(Math.abs(top - before.top) <= 1, `it is at ${top}`);
  assert.equal(after.open, before.open);
});

test("a search for any caller of a leak keeps its row", async () => {
  const { page, load } = await sharedTab();
  const stacks = { "main;often;make": [900, 900], "main;seldom;make": [7, 7], "main;other": [5, 5] };
  await load(report(support.trace("callers", stacks)), "#?search=seldom");
  assert.deepEqual(await visibleTexts(page, "#leaks td.name"), ["make"]);
});

test("Blame's order follows its tab, and a remainder stays last", async () => {
  const { page, load } = await sharedTab();
  await load(large, "#blame?own=1");
  const usual = await firstEntry(page);
  await page.getByLabel("All metrics side by side").check();
  await page.locator(".blame").getByRole("button", { name: "Unfreed (B)" }).dispatchEvent("click");
  await page.locator(".blame").getByRole("button", { name: "Unfreed (B)" }).dispatchEvent("click");
  assert.notEqual(await firstEntry(page), usual);
  await page.getByLabel("All metrics side by side").uncheck();
  assert.equal(await firstEntry(page), usual);
  await load(large, "#top?sort-top-peak-bytes=-2");
  assert.match(await page.locator("#top-peak-bytes td.name").last().textContent(), /more sites/);
});

test("callers and places are links, and a context says where its links lead", async () => {
  const { page, load } = await sharedTab();
  const url = ["--source-url", "https://example.org/{file}#L{line}"];
  const deep = (size) => support.trace(`deep${size}`, { "main;e;d;c;b;make": [size, size] });
  await load(report(deep(900), "--baseline", deep(100), ...url));
  for (const part of ["#top-peak-bytes", "#leaks"]) {
    assert.deepEqual(await page.locator(`${part} .aside > a`).allTextContents(), ["b", "c", "d"]);
    const stack = await page.locator(`${part} .stack a.fn`).allTextContents();
    assert.deepEqual(stack, ["make", "b", "c", "d", "e", "main"]);
  }
  assert.equal(await page.locator(`${support.entry("make")} th .place`).textContent(), "app.c:6");
  const place = page.locator("#changes td.name a.place").first();
  assert.equal(await place.getAttribute("href"), "https://example.org/app.c#L6");
  await load(massif);
  const relatives = await page.locator("#tree-peak-bytes .relatives").allTextContents();
  assert.match(relatives[0], /^splits into #1, #2/);
  assert.equal(relatives[1], "part of #0");
});

test("a picked snapshot is marked, and leads to one with stacks", async () => {
  const { page, load } = await sharedTab();
  await load(massif, "#timeline?chart=totals");
  await page.locator("#timeline-totals .plot").click({ position: { x: 300, y: 200 } });
  assert.match(await page.locator("#top .selected .remark").textContent(), /no stacks for snapshot \d+, so this is the nearest/);
  assert.equal(await page.locator("#timeline-totals .picked-mark").isVisible(), true);
  await page.getByRole("button", { name: /The nearest with stacks/ }).click();
  const picked = await page.locator(".picked").textContent();
  assert.match(picked, /Cache::insert.*--snapshot \d+$/);
  await load(massif, await hashOf(page));
  assert.equal(await page.locator(".picked").textContent(), picked);
});

test("the address holds the section that was scrolled to, and the folds that were opened", async () => {
  const { page, load } = await sharedTab();
  await load(massif, "#overview");
  await page.locator("#top").evaluate((section) => section.scrollIntoView());
  await page.waitForURL(/#top$/);
  await page.locator("#top .stack summary").nth(1).click();
  await page.locator("#tree .branches[open] > summary").first().dispatchEvent("click");
  const openFolds = () => page.locator("details").evaluateAll((folds) => folds.map(({ open }) => open));
  const [hash, folds] = [await hashOf(page), await openFolds()];
  await load(massif);
  assert.equal((await openFolds()).filter((isOpen, i) => isOpen !== folds[i]).length, 2);
  await load(massif, hash);
  assert.deepEqual(await openFolds(), folds);
  await assertInSight(page, "#top h2");
  await page.locator("#top .stack summary").nth(1).click();
  assert.doesNotMatch(await hashOf(page), /open=/);
});

test("Blame has each function's line under the chosen metric", async () => {
  const { page, load } = await sharedTab();
  const lines = () => visibleTexts(page, `${support.entry("search::load_index")} th .place`);
  await load(dhat, "#blame?metric=end-bytes");
  assert.deepEqual(await lines(), ["indexer.cpp:89"]);
  await load(dhat, "#blame");
  assert.deepEqual(await lines(), ["indexer.cpp:88"]);
  await page.getByLabel("All metrics side by side").check();
  assert.ok((await visibleTexts(page, ".blame .line")).includes("indexer.cpp:89(Unfreed)"));
});
