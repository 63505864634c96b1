// What a reader sees without scrolling.
"use strict";

const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const support = require("./support.js");

const { report, sample, sharedTab } = support;

const LAPTOP = { width: 1280, height: 800 };

/** The texts of the elements that are wholly on the screen. */
const onScreen = (page, selector) =>
  page.locator(selector).evaluateAll((all) =>
    all
      .filter((element) => element.offsetHeight && element.getBoundingClientRect().bottom <= innerHeight)
      .map((element) => element.textContent),
  );

test("a report opens with its figures, its largest site with the line, and its owners", async (t) => {
  const { page, load } = await sharedTab(LAPTOP);
  const names = `regression/new.massif regression/new.heaptrack.zst regression/new.dhat.json.zst
    wrappers/python3.massif.zst languages/rust.heaptrack.zst memcheck/indexer.xml pprof/go.pb.gz
    memray/v13.bin v8/node20.heapprofile lsan/gcc-twice.log surveys/pinned.hpz`;
  for (const profile of names.split(/\s+/).map(sample))
    await t.test(path.relative(sample(""), profile), async () => {
      const { sites, owners } = support.data("summary", profile);
      await load(report(profile));
      assert.equal((await onScreen(page, ".figures .value")).length, await page.locator(".figures .value").count());
      assert.equal((await onScreen(page, ".owners tbody tr")).length, owners.length);
      const [largest] = await onScreen(page, ".largest-site");
      const { file, line, name } = sites[0];
      assert.ok(name.includes((await page.locator(".largest-site .fn").textContent()).split(/[<(]/)[0]), largest);
      if (line) assert.ok(largest.includes(`${path.basename(file)}:${line}`), largest);
    });
});

test("a phone's first screen has the largest site's line too", async () => {
  const { page, load } = await sharedTab({ width: 390, height: 844 });
  for (const name of ["new.massif", "new.heaptrack.zst", "new.dhat.json.zst"]) {
    await load(report(sample(`regression/${name}`)));
    assert.deepEqual(await onScreen(page, ".largest-site .place"), ["indexer.cpp:57"]);
  }
});

test("a comparison opens with its headline, the line, and then the owners of the change", async () => {
  const { page, load } = await sharedTab(LAPTOP);
  const stacks = (size) =>
    Object.fromEntries(["a", "b", "c"].flatMap((site) => [[`main;load;${site}`, [size, 0]], [`main;serve;${site}2`, [size / 2, 0]]]));
  const [old, newer] = [support.trace("before", stacks(1e4)), support.trace("after", stacks(1e6))];
  for (const file of [report(newer, "--baseline", old), support.output(".html", "diff", old, newer)]) {
    await load(file);
    assert.match((await onScreen(page, "p.strong"))[0], /^Peak grew .*\(app\.c:3\)/);
    assert.match((await onScreen(page, "table"))[0], /Owner.*load.*serve/);
  }
});

test("a check opens with its verdict, and the result of each of eight budgets", async () => {
  const { page, load } = await sharedTab(LAPTOP);
  const budgets = ["peak-bytes", "total-bytes", "total-blocks", "end-bytes"].flatMap((metric) => [`${metric}=1`, `${metric}:*=1`]);
  const profile = sample("regression/new.dhat.json.zst");
  await load(support.outputWithStatus(1, "check", profile, ...budgets.flatMap((budget) => ["--max", budget])));
  assert.deepEqual(await onScreen(page, "#check header p"), ["8 of 8 memory budgets exceeded"]);
  assert.deepEqual(await onScreen(page, "td.bad"), Array(8).fill("FAIL"));
  assert.match((await onScreen(page, "p.bad"))[0], /indexer\.cpp:57/);
});
