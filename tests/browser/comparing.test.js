// What a page says about a baseline or a budget is true.
"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const support = require("./support.js");

const { outputWithStatus, report, sample, sharedTab, trace, visibleTexts } = support;

const [OLD, NEW] = ["old", "new"].map((name) => sample(`regression/${name}.heaptrack.zst`));
const DHAT = sample("regression/new.dhat.json.zst");

/** The texts of a table's cells, row by row, in the columns with these titles. */
const columnsOf = (table, ...titles) =>
  table.evaluate((element, wanted) => {
    const [headings, ...rows] = [...element.rows].map(({ cells }) => [...cells].map((cell) => cell.textContent));
    return rows.map((row) => wanted.map((title) => row[headings.indexOf(title)]));
  }, titles);

test("a peak that grew leads, and not a small leak that was fixed", async () => {
  const { page, load } = await sharedTab();
  const old = trace("small", { "main;images": [1e6, 0], "main;name": [16, 16] });
  await load(report(trace("large", { "main;images": [1e7, 0], "main;name": [16, 0] }), "--baseline", old));
  assert.match(await page.locator("#changes p.strong").textContent(), /^Peak grew 900\.0%.* images/);
});

test("a new leak leads, even if one of the same size was fixed", async () => {
  const { page, load } = await sharedTab();
  const old = trace("first", { "main;fixed": [5000, 5000], "main;added": [5000, 0] });
  await load(report(trace("second", { "main;fixed": [5000, 0], "main;added": [5000, 5000] }), "--baseline", old));
  assert.match(await page.locator("#changes p.strong").textContent(), /^Unfreed .*grew by 4\.9 KiB in added/);
});

test("a size that vanished has a row, and the changes add up", async () => {
  const { page, load } = await sharedTab();
  const old = trace("three", { "main;a": [48, 0], "main;b": [48, 0], "main;c": [100, 0] });
  const newer = trace("one", { "main;c": [900, 0] });
  await load(report(newer, "--baseline", old));
  assert.deepEqual(await columnsOf(page.locator("#bins table"), "Size (B)", "Change"), [
    ["48", "-2 blocks"],
    ["100", "-1 block"],
    ["900", "+1 block"],
  ]);
  await load(report(newer, "--baseline", old, "--top", "1"));
  assert.deepEqual(await columnsOf(page.locator("#bins table"), "Size (B)", "Change"), [
    ["900", "+1 block"],
    ["(2 more sizes)", "-3 blocks"],
  ]);
});

test("exact sizes are not compared with means", async () => {
  const { page, load } = await sharedTab();
  await load(report(NEW, "--baseline", DHAT));
  assert.ok(!(await visibleTexts(page, "#bins th")).includes("Change"));
  assert.match(await page.locator("#bins").textContent(), /Sizes are not compared with the baseline/);
});

test("the line of a removed function has no link into the new source", async () => {
  const { page, load } = await sharedTab();
  const old = trace("removed", { "main;parse;gone": [5000, 0], "main;kept": [100, 0] });
  const source = ["--source-url", "https://example.org/{file}#L{line}"];
  await load(report(trace("left", { "main;kept": [9000, 0] }), "--baseline", old, ...source));
  const places = page.locator("#changes > div > .scroller .name > .place");
  assert.deepEqual(await places.evaluateAll((all) => all.map((place) => [place.textContent, place.href ?? null])), [
    ["app.c:2", "https://example.org/app.c#L2"],
    ["app.c:3", null],
  ]);
});

test("what depends on the wall clock is not compared, unless it is asked for", async () => {
  const { page, load } = await sharedTab();
  const hasChanges = async (part) => (await page.locator(`${part} th`).allTextContents()).includes("Change");
  await load(report(NEW, "--baseline", OLD));
  assert.deepEqual([await hasChanges("#spacetime"), await hasChanges("#top-spacetime")], [false, false]);
  assert.match(await page.locator("#spacetime").textContent(), /wall clock here, so it is not compared/);
  assert.doesNotMatch((await visibleTexts(page, "#changes td")).join(), /Lifetime|Mean/);
  await load(report(NEW, "--baseline", OLD, "--metric", "spacetime"));
  assert.match(await page.locator("#spacetime").textContent(), /may be due to the load/);
  assert.equal(await page.locator("#spacetime :is(.good, .bad)").count(), 0);
  await load(report(sample("regression/new.massif"), "--baseline", sample("regression/old.massif")));
  assert.equal(await hasChanges("#spacetime"), true);
});

test("a budget for any one site lists each site over it, with its share of all", async () => {
  const { page, load } = await sharedTab();
  const rowsOf = async (budget, ...options) => {
    await load(outputWithStatus(1, "check", DHAT, "--max", budget, ...options));
    return columnsOf(page.locator("table").last(), "Share", "Site", "Where");
  };
  assert.deepEqual(await rowsOf("total-blocks:*=10k"), [
    ["35.7%", "search::tokenize", "indexer.cpp:38"],
    ["35.1%", "search::read_document", "indexer.cpp:31"],
    ["25.9%", "search::Index::add", "indexer.cpp:47"],
  ]);
  assert.deepEqual(await rowsOf("peak-bytes:*=200k", "--top", "2"), [
    ["37.6%", "search::Cache::insert", "indexer.cpp:57"],
    ["30.5%", "search::Index::add", "indexer.cpp:47"],
  ]);
});

test("an undecided check replaces the page of the last one", async () => {
  const { page, load } = await sharedTab();
  const file = outputWithStatus(0, "check", DHAT, "--max", "peak-bytes=1GiB");
  const cutOff = sample("massif/case-cut-off.massif");
  assert.equal(spawnSync(support.PROGRAM, ["check", cutOff, "--max", "peak-bytes=1GiB", "-o", file]).status, 3);
  await load(file);
  assert.match(await page.locator("#check header p").textContent(), /could not be judged/);
});
