// What a reader does with a report.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const support = require("./support.js");

const { TARGET, assertInSight, assertSound, newTab, open, visibleTexts } = support;
const { report, reportDirectory, sample } = support;

const massif = report(sample("regression/new.massif"));
const dhat = report(sample("regression/new.dhat.json.zst"));

for (const [mode, options] of Object.entries({
  "with JavaScript": {},
  "without JavaScript": { javaScriptEnabled: false },
  "under Jenkins": { jenkins: true },
})) {
  test(`walking the call graph and going back, ${mode}`, async (t) => {
    const tab = await newTab(t, options);
    const { page } = tab;
    await tab.load(reportDirectory(sample("regression/new.massif")), "#f-main");
    await page.locator(`${TARGET} .callee a`, { hasText: "search::load_index" }).click();
    await page.locator(`${TARGET} .callee a`, { hasText: "search::Cache::insert" }).click();
    assert.match(await page.locator(`${TARGET} .self`).textContent(), /561,634/);
    await assertInSight(page, TARGET);
    await page.goBack();
    assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), "search::load_index");
    await assertInSight(page, TARGET);
    await assertSound(tab);
  });

  test(`links open the folds that hide their targets, ${mode}`, async (t) => {
    const { page } = await open(t, reportDirectory(sample("regression/new.massif")), options);
    await page.getByRole("link", { name: "each context" }).click();
    const site = page
      .locator("#tree-spacetime .context", { hasText: "search::build_tree" })
      .first();
    await site.locator(".down").first().click();
    await assertInSight(page, TARGET);
    await page.locator(`${TARGET} .up`).click();
    assert.equal(await page.locator(TARGET).getAttribute("id"), await site.getAttribute("id"));
  });
}

test("bars and bands keep their size and colour under Jenkins", async (t) => {
  const { page } = await open(t, reportDirectory(sample("regression/new.massif")), {
    jenkins: true,
  });
  const bar = page.locator("#top .bar").first();
  const [whole, part] = [await bar.boundingBox(), await bar.locator("rect").boundingBox()];
  assert.equal((part.width / whole.width).toFixed(2), "0.37");
  const fillOf = (locator) => locator.first().evaluate((shape) => getComputedStyle(shape).fill);
  const href = await page.locator("#top .fn").first().getAttribute("href");
  const colour = await fillOf(bar.locator("rect"));
  assert.notEqual(colour, "rgb(0, 0, 0)");
  assert.equal(await fillOf(page.locator(`.plot a[href="${href}"] polygon`)), colour);
  assert.equal(await fillOf(page.locator(`.flame a[href="${href}"] rect`)), colour);
});

test("the switch of metric turns every part", async (t) => {
  const { page } = await open(t, dhat);
  await page.locator("#flame").getByRole("button", { name: "Total", exact: true }).click();
  assert.deepEqual(
    await visibleTexts(page, ".caption"),
    Array(3).fill("6.37 MiB over the whole run"),
  );
  assert.deepEqual(await visibleTexts(page, ".blame thead th"), [
    "Function",
    "Total (B)",
    "blocks",
  ]);
  await page.keyboard.press("m");
  assert.deepEqual(
    await visibleTexts(page, '[aria-pressed="true"]'),
    Array(4).fill("Total blocks"),
  );
  await page.locator("#tree").getByRole("button", { name: "Zero access" }).click();
  assert.equal(await page.locator("#tree-zero-access").isVisible(), true);
  assert.equal(await page.locator("#top-total-blocks").isVisible(), true);
});

test("columns sort by exact value or by name", async (t) => {
  const { page } = await open(t, dhat);
  const table = page.locator("#top-peak-bytes");
  await table.getByRole("button", { name: "Blocks" }).click();
  assert.equal(await table.locator(".fn").first().textContent(), "search::Index::add");
  await table.getByRole("button", { name: "At peak" }).click();
  assert.equal(await table.locator(".fn").first().textContent(), "search::Cache::insert");
  await page.getByLabel("Sort by what each allocates itself").check();
  assert.equal(await page.locator(".blame th .fn").first().textContent(), "search::Cache::insert");
  await page.locator(".blame").getByRole("button", { name: "Function" }).click();
  const names = await page.locator(".blame th .fn").allTextContents();
  assert.deepEqual(names, names.toSorted(new Intl.Collator("en").compare));
});

test("search narrows the tables, marks the pictures, and gives way to a link", async (t) => {
  const { page } = await open(t, massif);
  await page.keyboard.press("/");
  await page.keyboard.type("cache::ins");
  assert.deepEqual(await visibleTexts(page, "#top .name .fn"), ["search::Cache::insert"]);
  assert.deepEqual(await visibleTexts(page, ".flame .drawing > :not(.unmatched) text"), [
    "search::Cache::insert",
  ]);
  assert.equal(await page.locator("#tree-peak-bytes .matched").count(), 1);
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), "search::Cache::insert");
  await page.locator(`${TARGET} .caller a`).click();
  await page.locator(`.blame ${TARGET}`).waitFor();
  assert.equal(await page.locator(".search input").inputValue(), "");
  await assertInSight(page, TARGET);
});

test("the flame graph zooms by mouse and by keyboard", async (t) => {
  const tab = await open(t, massif);
  const { page } = tab;
  const flame = page.locator("#flame-peak-bytes");
  const titles = await flame.locator("title").allTextContents();
  const boxOf = (name) =>
    flame.locator(".drawing > *").nth(titles.findIndex((title) => title.startsWith(`${name} ·`)));
  const widthOf = (name) =>
    boxOf(name)
      .locator("rect")
      .evaluate((rect) => Math.round(rect.getBBox().width));
  const whole = await widthOf("all");
  const share = await widthOf("search::Index::add");
  await boxOf("search::Index::add").click();
  assert.equal(await widthOf("search::Index::add"), whole);
  assert.match(await page.locator(".tooltip").textContent(), /452\.8 KiB, 30\.5%/);
  await page.keyboard.press("Escape");
  assert.equal(await widthOf("search::Index::add"), share);
  await boxOf("all").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.equal(await widthOf("search::load_index"), whole);
  await flame.locator(".tools a").click();
  assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), "search::load_index");
  await assertSound(tab);
});

test("the chart tells values on hover, and a picked snapshot lists its sites", async (t) => {
  const { page } = await open(t, massif);
  const plot = page.locator("#timeline-sites .plot");
  const { width } = await plot.boundingBox();
  await plot.hover({ position: { x: width - 2, y: 200 } });
  assert.match(
    await page.locator(".tooltip").textContent(),
    /^Snapshot 95.*Cache::insert548\.5 KiB/,
  );
  await plot.click({ position: { x: 2, y: 200 } });
  assert.match(await page.locator(".picked").textContent(), /Cache::insert63\.7 KiB/);
  await plot.focus();
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  assert.match(await page.locator(".picked .command").textContent(), /--snapshot 95$/);
  await page.locator(".picked a", { hasText: "search::Index::add" }).click();
  assert.equal(await page.locator(`${TARGET} th .fn`).textContent(), "search::Index::add");
});

test("the index leads to each report and back", async (t) => {
  const index = reportDirectory(sample("regression/old.massif"), sample("dhat/cxx.json"));
  const tab = await open(t, index, { jenkins: true });
  const { page } = tab;
  assert.equal(await page.locator(".sparkline .drawing").count(), 2);
  await page.getByRole("link", { name: "cxx.json" }).click();
  assert.match(await page.locator(".details").textContent(), /DHAT/);
  await page.getByRole("link", { name: "All profiles" }).click();
  assert.equal(await page.locator("h1").textContent(), "Heap profiles");
  await assertSound(tab);
});

test("paper gets dark ink and no controls, even from a dark screen", async (t) => {
  const { page } = await open(t, massif, { colorScheme: "dark" });
  const ink = () => page.locator("h1").evaluate((title) => getComputedStyle(title).color);
  const onScreen = await ink();
  await page.emulateMedia({ media: "print" });
  assert.deepEqual([onScreen, await ink()], ["rgb(228, 232, 239)", "rgb(27, 35, 48)"]);
  assert.deepEqual(await visibleTexts(page, "nav, .tools button, .tabs button, label"), []);
});
