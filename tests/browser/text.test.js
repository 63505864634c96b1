// Whatever a profile or the notes hold, it stays text and stays in its place.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const {
  PHONE,
  assertSound,
  assertValid,
  open,
  report,
  reportDirectory,
  write,
} = require("./support.js");

const MARKUP = "</script><img src=x onerror=alert(1)>";

function massif(command, names) {
  const tree = names.map((name, i) => ` n0: 1000 0x${i + 1}0: ${name} (a.c:${i + 1})\n`).join("");
  const snapshot = (number) =>
    `#-----------\nsnapshot=${number}\n#-----------\ntime=${number * 10}\n` +
    `mem_heap_B=${names.length * 1000}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=detailed\n` +
    `n${names.length}: ${names.length * 1000} (heap allocation functions)\n${tree}`;
  return `desc: (none)\ncmd: ${command}\ntime_unit: i\n${[0, 1, 2, 3].map(snapshot).join("")}`;
}

const odd = write(
  "odd.massif",
  massif(MARKUP, [MARKUP, "\"'&amp;<!--", "bell\x07", "W".repeat(5000)]),
);

test("a function named as markup shows as that text", async (t) => {
  const file = report(odd, "--full-names", "--no-redact");
  for (const javaScriptEnabled of [false, true]) {
    const tab = await open(t, file, { javaScriptEnabled });
    const { page } = tab;
    assert.equal(await page.locator("h1").textContent(), MARKUP);
    for (const part of ["#top", "#tree", "#blame", ".legend", ".flame"])
      assert.ok((await page.locator(part).first().textContent()).includes(MARKUP), part);
    if (javaScriptEnabled) {
      await page.locator(".plot").first().click();
      assert.ok((await page.locator(".picked").textContent()).includes(MARKUP));
      await page.locator(".flame a:visible").first().click();
      assert.equal(await page.locator("#flame .tools a").first().textContent(), MARKUP);
    }
    assert.equal(await page.locator("img").count(), 0);
    await assertSound(tab);
  }
});

test("long names do not widen the page, on a phone or in the index", async (t) => {
  const files = [report(odd), reportDirectory(odd, odd)];
  for (const file of files) await assertSound(await open(t, file, { viewport: PHONE }));
  assertValid(files);
});

test("notes run nothing and fetch nothing", async (t) => {
  const notes = write(
    "notes.md",
    "<script>alert(1)</script>\n\n![plot](plot.png) [![badge](badge.png)](log.html)\n\n" +
      "<img src=raw.png> [run](javascript:alert(1)) **bold**\n",
  );
  const tab = await open(t, report(odd, "--notes", notes));
  const links = await tab.page
    .locator("#notes a")
    .evaluateAll((all) => all.map((a) => [a.textContent, a.getAttribute("href")]));
  assert.deepEqual(links, [
    ["plot", "plot.png"],
    ["badge", "log.html"],
    ["run", ""],
  ]);
  assert.equal(await tab.page.locator("#notes strong").textContent(), "bold");
  assert.equal(await tab.page.locator("#notes :is(img, script)").count(), 0);
  await assertSound(tab);
});

test("a tree deeper than browsers nest keeps its shape and its links", async (t) => {
  const stacks = Array.from(
    { length: 700 },
    (_, depth) => `top${depth};${"f;g;".repeat(depth)}site 1`,
  );
  const tab = await open(
    t,
    report(write("deep.folded", `${stacks.join("\n")}\n`), "--threshold", "0"),
  );
  assert.match(await tab.page.locator("#tree").textContent(), /too deep for a page/);
  assert.equal(await tab.page.locator("main > #blame").count(), 1);
  await assertSound(tab);
});
