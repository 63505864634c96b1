// Every page is sound and valid. One of each format, and of each kind, also goes through the slow
// checks; HPA_THOROUGH=1 puts every profile through those.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const support = require("./support.js");

const { assertAccessible, assertSound, open, output, report, reportDirectory, sample } = support;

const ONE_OF_EACH_FORMAT = [
  "regression/new.massif",
  "dhat/access.json",
  "regression/new.heaptrack.zst",
  "memcheck/indexer.xml",
  "mpatrol/forest.out",
  "mpatrol-trace/forest.trace",
  "tracemalloc/indexer-line.txt.zst",
  "folded/parser.folded",
].map(sample);
const [OLD, NEW] = ["regression/old.heaptrack.zst", "regression/new.heaptrack.zst"].map(sample);
const NOTES = "# Why\n\nSee [the plan](https://example.org/).\n\n### Then\n\n- `one`\n- two\n";

const written = [];

function kept(file) {
  written.push(file);
  return file;
}

test("the report of every profile is sound", async (t) => {
  const tab = await support.newTab(t, { viewport: support.PHONE });
  const profiles = support.profiles();
  assert.ok(profiles.length > 50);
  for (const profile of profiles)
    await t.test(path.relative(sample(""), profile), async () => {
      await tab.load(kept(report(profile)));
      await assertSound(tab);
    });
});

test("reports hold up without JavaScript, under Jenkins, and for axe", async (t) => {
  const light = await support.newTab(t);
  const plain = await support.newTab(t, { javaScriptEnabled: false });
  const jenkins = await support.newTab(t, { jenkins: true });
  for (const profile of process.env.HPA_THOROUGH ? support.profiles() : ONE_OF_EACH_FORMAT)
    await t.test(path.relative(sample(""), profile), async () => {
      const file = report(profile);
      await light.load(file);
      await assertSound(light);
      await assertAccessible(light);
      await plain.load(file);
      await jenkins.load(reportDirectory(profile));
      for (const tab of [plain, jenkins]) {
        await assertSound(tab);
        assert.equal(await tab.page.locator(".tabs, .search").count(), 0);
        assert.equal(await tab.page.locator(".figures dt").first().isVisible(), true);
        assert.equal(
          await tab.page.locator("nav").evaluate((nav) => getComputedStyle(nav).position),
          "sticky",
        );
      }
    });
});

test("each kind of page is sound and accessible, in the dark", async (t) => {
  const tab = await support.newTab(t, { colorScheme: "dark" });
  const notes = support.write("notes.md", NOTES);
  const source = [
    "--source-root",
    sample(""),
    "--source-url",
    "https://example.org/{file}#L{line}",
  ];
  const pages = {
    baseline: report(NEW, "--baseline", OLD, "--notes", notes, ...source),
    index: reportDirectory(...ONE_OF_EACH_FORMAT, "--notes", notes),
    diff: output(".html", "diff", OLD, NEW),
    check: output(".html", "check", NEW, "--max", "peak-bytes=1GiB"),
  };
  for (const view of "summary blame tree bins sites leaks graph flame timeline".split(" "))
    pages[view] = output(".html", view, NEW);
  for (const [name, file] of Object.entries(pages))
    await t.test(name, async () => {
      await tab.load(kept(file));
      await assertSound(tab);
      await assertAccessible(tab);
    });
});

test("the markup alone is accessible, with every fold open", async (t) => {
  const file = reportDirectory(sample("dhat/access.json"));
  fs.writeFileSync(path.join(path.dirname(file), "report.js"), "");
  const tab = await open(t, file);
  await tab.page.evaluate(() =>
    document.querySelectorAll("details").forEach((fold) => (fold.open = true)),
  );
  await assertSound(tab);
  await assertAccessible(tab);
});

test("the Nu validator finds no error in any of them", () => {
  const pictures = [
    output(".svg", "timeline", NEW),
    output(".svg", "timeline", sample("regression/new.massif"), "--detailed"),
    output(".svg", "flame", NEW),
  ];
  support.assertValid([...written, kept(reportDirectory(NEW)), ...pictures]);
});
