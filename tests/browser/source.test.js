// The Source section: from a site to its function, and on to its caller.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const support = require("./support.js");

const { PHONE, TARGET, assertAccessible, assertInSight, assertSound, open } = support;
const { report, sample, visibleTexts } = support;

const withSource = (name) =>
  report(sample(`regression/${name}`), "--source-root", sample("regression"));
const dhat = withSource("new.dhat.json.zst");

for (const [mode, options] of Object.entries({
  "with JavaScript": {},
  "without JavaScript": { javaScriptEnabled: false },
  "on a phone": { viewport: PHONE },
})) {
  test(`a site opens its statement, and that its caller's, ${mode}`, async (t) => {
    const tab = await open(t, dhat, options);
    const { page } = tab;
    await page.locator("#top a.place:visible").first().click();
    assert.match(await page.locator(TARGET).textContent(), /57\s*recent\.push_back/);
    await page.locator(".annotated[open] .callers a.place").first().click();
    assert.match(await page.locator(TARGET).textContent(), /88\s*cache\.insert/);
    await assertInSight(page, TARGET);
    await assertSound(tab);
  });
}

test("the figures follow the metric", async (t) => {
  const tab = await open(t, dhat);
  const figures = () => visibleTexts(tab.page, ".annotated[open] .listing b");
  assert.deepEqual(await figures(), ["560.6 KiB", "560.6 KiB"]);
  await tab.page.locator("#source .tabs button", { hasText: "Total blocks" }).click();
  assert.deepEqual(await figures(), ["400 blocks", "400 blocks"]);
  await assertAccessible(tab);
});

test("without JavaScript a checkbox shows the other metrics", async (t) => {
  const { page } = await open(t, dhat, { javaScriptEnabled: false });
  const blocks = page.locator(".annotated[open] .listing b", { hasText: "400 blocks" }).first();
  assert.equal(await blocks.isVisible(), false);
  await page.getByLabel("Show every metric").check();
  assert.equal(await blocks.isVisible(), true);
});

test("a source that was edited after the recording is doubted", async (t) => {
  const { page } = await open(t, withSource("old.massif"));
  assert.match(await page.locator("#source .warning").textContent(), /indexer\.cpp seems not/);
});

test("a phone shows the whole of each line, and its figures", async (t) => {
  const { page } = await open(t, dhat, { viewport: PHONE });
  const listing = page.locator(".annotated[open] .scroller").first();
  assert.equal(await listing.evaluate((element) => element.scrollWidth - element.clientWidth), 0);
  const line = await listing.locator("td", { hasText: "recent.push_back" }).boundingBox();
  assert.ok(line.width > 250, `a line has ${line.width} px`);
  assert.deepEqual(await visibleTexts(page, ".annotated[open] .listing b"), ["560.6 KiB", "560.6 KiB"]);
});
