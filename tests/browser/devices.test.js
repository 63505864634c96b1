// Phones, paper, and no scripts.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const support = require("./support.js");

const { PHONE, assertSound, report, reportDirectory, sample, sharedTab, visibleTexts } = support;

const [OLD, NEW] = ["old", "new"].map((name) => sample(`regression/${name}.dhat.json.zst`));
const compared = report(NEW, "--baseline", OLD);

/** Those that are missing, hidden, or beyond an edge of the screen. */
const outOfSight = (page, selectors) =>
  page.evaluate(
    (all) =>
      all.filter((selector) => {
        const boxes = [...document.querySelectorAll(selector)].map((e) => e.getBoundingClientRect());
        return !boxes.length || boxes.some((box) => !box.width || box.left < 0 || box.right > innerWidth);
      }),
    selectors,
  );

test("without scripts, Blame has every metric at any width", async (t) => {
  const tab = await support.open(t, compared, { javaScriptEnabled: false });
  for (const width of [1200, 800, PHONE.width]) {
    await tab.page.setViewportSize({ width, height: 800 });
    assert.deepEqual(await outOfSight(tab.page, [".blame thead th", "#f-main .function > *"]), []);
    await assertSound(tab);
  }
  assert.ok((await visibleTexts(tab.page, ".blame thead th")).includes("Unfreed (B)"));
});

test("no figure of Blame is broken over lines or runs into the next", async () => {
  const { page, load } = await sharedTab(PHONE);
  await load(report(sample("growth/server.heaptrack.zst")), "#blame?all-metrics=1");
  const cramped = await page.locator(".blame .function td").evaluateAll((cells) =>
    cells.flatMap((cell) => {
      const figure = document.createRange();
      figure.selectNode(cell.firstChild);
      const lines = figure.getClientRects();
      return lines.length > 1 || lines[0].width > cell.clientWidth ? [String(figure)] : [];
    }),
  );
  assert.deepEqual(cramped, []);
});

test("a phone shows names, places and callers without scrolling sideways", async () => {
  const { page, load } = await sharedTab(PHONE);
  await load(compared, "#?search=a");
  const rows = (part) => `${part} tbody tr:not([hidden])`;
  const wanted = [".name .fn", ".where .place", ".aside > .fn"].map((cell) => `${rows("#top-peak-bytes")} ${cell}`);
  wanted.push(`${rows("#leaks")} .name`, `${rows("#sites")} .name`, ".search output");
  wanted.push(`${rows("#changes > div > .scroller")} .n:not(:empty)`);
  wanted.push(`${rows("#changes > div > .scroller")} .name .fn`);
  assert.deepEqual(await outOfSight(page, wanted), []);
  await load(reportDirectory(OLD, NEW));
  assert.deepEqual(await outOfSight(page, ['td[data-title="Peak"]']), []);
});

test("on a phone, what scrolls sideways has a shadow, and scrolling ends a tooltip", async () => {
  const { page, load } = await sharedTab(PHONE);
  await load(compared, "#flame");
  const unhinted = await page.evaluate(() =>
    [...document.querySelectorAll("nav ul, main *")]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => getComputedStyle(element))
      .filter((style) => style.overflowX === "auto")
      .map((style) => style.backgroundAttachment.includes("local")),
  );
  assert.deepEqual([...new Set(unhinted)], [true]);
  const box = page.locator('#flame-peak-bytes [data-name="main"]');
  await box.dispatchEvent("pointermove", { clientX: 99, clientY: 300, pointerType: "touch" });
  await page.locator(".tooltip").waitFor();
  await page.evaluate(() => scrollBy(0, 60));
  await page.locator(".tooltip").waitFor({ state: "hidden" });
});

test("every table fits the width of paper", async (t) => {
  const { page, load } = await sharedTab({ width: 700, height: 900 });
  const [old, newer] = ["old", "new"].map((name) => sample(`regression/${name}.heaptrack.zst`));
  await page.emulateMedia({ media: "print" });
  t.after(() => page.emulateMedia({ media: null }));
  for (const file of [compared, report(newer, "--baseline", old), report(sample("heaptrack/sqlite3.zst"))]) {
    await load(file);
    const cut = await page.locator("table:visible").evaluateAll((tables) =>
      tables.filter((table) => table.getBoundingClientRect().right > innerWidth + 1).map((table) => table.closest("[id]").id),
    );
    assert.deepEqual(cut, []);
  }
});

test("paper says what it leaves out, keeps names whole, and repeats headings", async (t) => {
  const { page, load } = await sharedTab({ width: 700, height: 900 });
  await load(compared, "#?search=search");
  await page.emulateMedia({ media: "print" });
  t.after(() => page.emulateMedia({ media: null }));
  const found = await page.evaluate(() => {
    const style = (selector, part) => getComputedStyle(document.querySelector(selector), part);
    function countLines(element) {
      const text = document.createRange();
      text.selectNodeContents(element);
      return new Set([...text.getClientRects()].map(({ bottom }) => bottom)).size;
    }
    return {
      tabs: style("#top .tabs", "::before").content,
      fold: style("#tree .more > summary", "::after").content,
      headings: [style(".blame").display, style(".blame thead").display, style("#leaks thead").display],
      broken: [...document.querySelectorAll(".fn:not(.wraps), .place:not(.wraps)")]
        .filter(({ textContent }) => /^[\w:.]+$/.test(textContent))
        .filter((name) => countLines(name) > 1)
        .map((name) => name.textContent),
    };
  });
  assert.deepEqual(found, {
    tabs: '"At peak. Not printed: Total, Total blocks, Unfreed."',
    fold: '" (closed, so not printed)"',
    headings: ["table", "table-header-group", "table-header-group"],
    broken: [],
  });
  assert.match((await visibleTexts(page, "#blame .search-note"))[0], /^Only the \d+ of \d+ that match/);
});

test("each printed sheet of a long table has its headings, with scripts or without", async (t) => {
  const stacks = Array.from({ length: 150 }, (_, i) => [`main;leak${i}`, [100 + i, 1]]);
  const profile = support.trace("long", Object.fromEntries(stacks));
  for (const javaScriptEnabled of [true, false]) {
    const { page, load } = await support.newTab(t, { javaScriptEnabled });
    for (const [view, heading] of [["leaks", "Stack"], ["blame", "Function"]]) {
      await load(support.output(".html", view, profile, "--threshold", "0"));
      const text = execFileSync("pdftotext", ["-", "-"], { input: await page.pdf(), encoding: "utf8" });
      const sheets = text.split("\f").filter((sheet) => /leak\d/.test(sheet));
      assert.ok(sheets.length > 1);
      assert.deepEqual(sheets.filter((sheet) => !sheet.includes(heading)), [], view);
    }
  }
});

test("a narrow table of a trend breaks no name", async () => {
  const { page, load } = await sharedTab({ width: 830, height: 900 });
  await load(support.output(".html", "trend", ...["old", "old-again", "new"].map((name) => sample(`regression/${name}.massif`))));
  const name = page.locator("#changes .label", { hasText: "search::Cache::insert" });
  assert.equal(await name.evaluate((element) => getComputedStyle(element).overflowWrap), "normal");
  assert.equal(await name.evaluate((element) => element.getClientRects().length), 1);
});

test("the callers of a zoomed box are legible in the dark", async (t) => {
  const { page } = await support.open(t, compared, { colorScheme: "dark" });
  await page.locator('#flame [data-name="search::Cache::insert"]:visible').first().click();
  const looks = await page.locator("#flame .outer:visible").evaluateAll((boxes) =>
    boxes.map((box) => ["rect", "text"].map((part) => getComputedStyle(box.querySelector(part)).fill).join(" under ")),
  );
  assert.deepEqual([...new Set(looks)], ["rgb(35, 42, 54) under rgb(228, 232, 239)"]);
});
