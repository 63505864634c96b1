// How a reader makes a selection, follows it and takes it back.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertAsProgram, select, shownIn } = require("./selections.js");
const support = require("./support.js");

const { TARGET, assertInSight, report, sample, sharedTab, visibleTexts } = support;

const server = report(sample("growth/server.heaptrack.zst"), "--source-root", sample("growth"));
const massif = report(sample("regression/new.massif"));

async function apply(page, part, action, name) {
  await page
    .locator(part)
    .getByRole("button", { name: `Focus, leave out, hide or fold ${name}`, exact: true })
    .click();
  await page.getByRole("button", { name: `${action}: ${name}` }).click();
}

const siteNames = (page) => visibleTexts(page, "#top td.name .fn");

test("five follow-up questions are answered in one page", async () => {
  const { page, load } = await sharedTab();
  const figures = () => assertAsProgram(page, sample("growth"));
  await load(server, "#top");

  // Who calls this?
  await page.locator("#top").getByRole("link", { name: "srv::load_dictionary" }).first().click();
  assert.deepEqual(await visibleTexts(page, `${TARGET} .caller a`), ["main"]);

  // Who allocates most often after the peak?
  await page.getByRole("button", { name: "After the peak" }).click();
  await page.locator(".selection-bar").getByRole("link", { name: "Top sites" }).click();
  await page.locator("#top").getByRole("button", { name: "Blocks allocated" }).click();
  const byCount = await figures();
  assert.deepEqual([byCount.sites[0].name, byCount.sites[0].value], ["srv::parse_headers", 510000]);

  // And without one library?
  await page.locator("#top").getByRole("button", { name: "Libraries…" }).click();
  await page.getByRole("button", { name: "Leave out: libstdc++.so.6" }).click();
  const without = await figures();
  assert.deepEqual([without.sites[0].name, without.sites[0].value], ["srv::compact", 120000]);
  await page.getByRole("button", { name: "Remove: without libstdc++.so.6" }).click();

  // Who allocates in the middle of the run?
  const { x, y, width } = await page.locator("#timeline-sites .plot").evaluate((plot) => {
    plot.scrollIntoView({ block: "center" });
    return plot.getBoundingClientRect().toJSON();
  });
  await page.mouse.move(x + width * 0.5, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.545, y + 200, { steps: 2 });
  await page.mouse.up();
  const [burst] = (await figures()).sites;
  assert.deepEqual(
    [burst.name, burst.value, burst.place],
    ["srv::compact", 120000, "server.cpp:53"],
  );

  // What does that line say?
  await page.locator("#top .selected .where a").first().click();
  await assertInSight(page, TARGET);
  assert.match(await page.locator(TARGET).textContent(), /53.*void compact\(\)/);
});

test("each filter is one step of Back, is in the address, and turns all three parts", async () => {
  const tab = await sharedTab();
  const { page } = tab;
  await tab.load(massif, "#top");
  const usual = await siteNames(page);
  await apply(page, "#top", "Hide", "search::Cache::insert");
  await apply(page, "#blame", "Focus", "search::load_index");
  await assertInSight(page, `${support.entry("search::load_index")}${TARGET}`);
  await apply(page, "#top", "Fold", "search::Index::add");
  await page.getByLabel("Sites on top").check();
  const shown = await assertAsProgram(page, sample("regression"));
  assert.equal(
    shown.caption,
    "1001.3 KiB at the peak, only under search::load_index, hiding search::Cache::insert, folding search::Index::add",
  );
  assert.deepEqual(
    shown.sites.map(({ name }) => name),
    ["search::load_index"],
  );
  assert.deepEqual(shown.boxes.at(-1).path, ["all", "search::load_index", "main"]);
  assert.deepEqual(
    shown.entries.map(({ name }) => name),
    ["(root)", "main", "search::load_index"],
  );
  await support.assertAccessible(tab);

  const hash = await page.evaluate(() => location.hash);
  for (let step = 0; step < 4; step++) await page.goBack();
  assert.deepEqual(await siteNames(page), usual);
  await support.assertSound(tab);
  await tab.load(massif, hash);
  assert.deepEqual(await shownIn(page), shown);
  await page.keyboard.press("Escape");
  assert.deepEqual(await siteNames(page), usual);
});

test("the menu works by keyboard, and Escape closes it without clearing the selection", async () => {
  const tab = await sharedTab();
  const { page } = tab;
  await tab.load(massif, "#top?ignore=search::build_tree");
  const opener = page.locator("#top .selected .filter-opener").first();
  await opener.press("Enter");
  await support.assertAccessible(tab);
  await page.keyboard.press("Escape");
  assert.match(page.url(), /ignore=/);
  for (const key of ["Enter", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await siteNames(page), ["search::Cache::insert"]);
});

test("a box of the flame graph can be focused on", async () => {
  const { page, load } = await sharedTab();
  await load(massif, "#flame");
  await page.locator('#flame-peak-bytes [data-name="search::load_index"]').click();
  await apply(page, "#flame", "Focus", "search::load_index");
  assert.equal((await shownIn(page)).total, 1025301);
});

test("under a selection, a link or a search leads to any function's entry", async () => {
  const { page, load } = await sharedTab();
  const stacks = Array.from({ length: 500 }, (_, i) => `main;outer${i % 2};site${i} ${1000 - i}\n`);
  await load(report(support.write("wide.folded", stacks.join(""))), "#blame?focus=outer1");
  await page.locator(".search input").fill("site499");
  await page.keyboard.press("Enter");
  await assertInSight(page, `${support.entry("site499")}${TARGET}`);
  await page.reload();
  await page.locator(`${TARGET} .caller a`).click();
  await assertInSight(page, `${support.entry("outer1")}${TARGET}`);
  assert.equal(await page.locator(`${TARGET} .callee`).count(), 41);
  await select(page, { focus: "outer1" }, "f-outer0");
  assert.match(
    await page.locator(`${support.entry("outer0")} th`).textContent(),
    /has nothing in this selection/,
  );
  await page.locator("#top").getByRole("button", { name: "Show more" }).click();
  assert.equal((await siteNames(page)).length, 30);
  await select(page, { focus: "outer1", search: "site1" });
  await select(page, { focus: "outer0", search: "site1" });
  assert.deepEqual(await siteNames(page), ["site10", "site12", "site14", "site16", "site18"]);
});

test("a selection fits a phone, and is named on paper", async () => {
  const { page, load } = await sharedTab(support.PHONE);
  await load(server, "#top?span=peak..end&hide=srv::accept");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await shownIn(page);
  await page.emulateMedia({ media: "print" });
  const captions = await visibleTexts(page, ".selected .caption");
  const controls = await visibleTexts(page, ".selection-bar, .filter-opener, .selection-tools");
  await page.emulateMedia({ media: null });
  assert.deepEqual(
    [captions.filter((text) => text.endsWith("hiding srv::accept")).length, controls],
    [3, []],
  );
});
