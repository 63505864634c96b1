// A page says nothing false: links show what they name, and what is empty says so.
"use strict";

const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const support = require("./support.js");

const { TARGET, assertInSight, report, sample, sharedTab, visibleTexts, write } = support;

const dhat = report(sample("regression/new.dhat.json.zst"));

const EVERY_FORMAT_AND_FINDING = `
  regression/new.dhat.json.zst dhat/access.json dhat/stripped.json folded/parser.folded
  gperftools/sampled.heap heaptrack/indexer.zst heaptrack/leaks.raw growth/server.heaptrack.zst
  jemalloc/default.heap lsan/gcc-twice.log massif/stacks.massif memcheck/perl.xml.zst
  memcheck-text/fork.log mpatrol/forest.out mpatrol-trace/forest.trace mtrace/leaks.mtrace
  pprof/go.pb.gz tracemalloc/indexer-line.txt.zst hpz/merged-v1.hpz
  massif/case-no-location.massif`
  .trim()
  .split(/\s+/)
  .map(sample);
const THRESHOLD_TREE = "n2: 9 root\n n1: 6 0x1: f\n  n0: 6 0x2: main\n n0: 3 in 2 places, all below\n";
EVERY_FORMAT_AND_FINDING.push(massifWith("threshold", THRESHOLD_TREE));

const CODES = `callers-not-recorded growing-site hidden-by-threshold leak marked-peak-differs missing-binary
  never-read never-written no-symbols peak-without-tree repeated-reallocation short-lived`.split(/\s+/);

/** A profile whose one snapshot has 9 bytes. */
function massifWith(name, tree) {
  const header = "cmd: a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B=9\nmem_heap_extra_B=0\n";
  return write(`${name}.massif`, `${header}mem_stacks_B=0\nheap_tree=peak\n${tree}`);
}

const AMOUNT = String.raw`[\d,.]+ (?:[KMGTPE]iB|B|[kMG] \w+|[a-z]+)`;
const SCALES = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50, k: 1e3, M: 1e6 };

/** The figure that a finding gives for its site, or else its first. */
function figureOf(message) {
  const verbs = "allocates|holds|fills|loses|never frees";
  const patterns = [` to (${AMOUNT}) (?:in|over) `, ` (?:${verbs}) (${AMOUNT})`, `of only (${AMOUNT})`];
  for (const pattern of [...patterns, `^(${AMOUNT})`, `\\((${AMOUNT})\\)`, String.raw`([\d.]+%)`]) {
    const match = message.match(pattern);
    if (match) return match[1];
  }
  return assert.fail(`no figure in: ${message}`);
}

/** Whether the exact value rounds to a text such as "554.0 KiB". */
function roundsTo(value, text) {
  const [digits, unit] = text.replaceAll(",", "").split(" ");
  return (value / (SCALES[unit] ?? 1)).toFixed(digits.split(".")[1]?.length ?? 0) === digits;
}

test("every finding's link shows what it names, with the same figure", async (t) => {
  const { page, load } = await sharedTab();
  const profiles = process.env.HPA_THOROUGH ? support.profiles() : EVERY_FORMAT_AND_FINDING;
  const codes = new Set();
  for (const profile of profiles)
    await t.test(path.relative(sample(""), profile), async () => {
      await load(report(profile));
      const followed = await page.evaluate(() =>
        [...document.querySelectorAll(".findings li")].map((finding) => {
          finding.querySelector(".evidence > a")?.click();
          const target = document.querySelector(".target");
          const { top, height } = target?.getBoundingClientRect() ?? {};
          return {
            code: finding.dataset.code,
            message: finding.querySelector("p").textContent,
            site: finding.querySelector(".evidence .fn:not(.faint)")?.getAttribute("href"),
            isOneRow: target?.matches("tr, .context"),
            isInSight: height > 0 && top > 40 && top < innerHeight,
            firstName: target?.querySelector(".fn")?.getAttribute("href"),
            figures: [...(target?.querySelectorAll(".n, .heat, .amount") ?? [])].map((cell) => ({
              text: cell.firstChild?.textContent,
              value: Number(cell.dataset.value),
            })),
          };
        }),
      );
      for (const { code, message, site, isOneRow, isInSight, firstName, figures } of followed) {
        codes.add(code);
        assert.ok(isOneRow && isInSight, `no row is in sight for: ${message}`);
        if (site) assert.equal(firstName, site, message);
        if (code === "possible-wrapper") continue; // It gives no figure.
        const figure = figureOf(message);
        const count = figure.endsWith(" blocks") ? parseInt(figure.replaceAll(",", "")) : NaN;
        assert.ok(
          figures.some(({ text, value }) => text === figure || roundsTo(value, figure) || roundsTo(count, text ?? "")),
          `${figure} is not among ${figures.map(({ text }) => text)} for: ${message}`,
        );
      }
    });
  assert.deepEqual(CODES.filter((code) => !codes.has(code)), []);
});

test("the finding of a growing RSS opens the chart of the RSS", async () => {
  const { page, load } = await sharedTab();
  const ticks = Array.from({ length: 40 }, (_, i) => `c ${(i + 3).toString(16)}\nR ${(i + 8).toString(16)}00\n`);
  await load(report(support.trace("mapped", { "main;table": [64, 64] }, ticks.join(""))));
  await page.locator('[data-code="growing-rss"] .evidence > a').click();
  assert.equal(await page.locator(`${TARGET} text`, { hasText: "Peak RSS 47.0 MiB" }).isVisible(), true);
});

test("a function's unread blocks show, with their access counts, among its busy ones", async () => {
  const { page, load } = await sharedTab();
  await load(dhat, "#tree-zero-access");
  const first = page.locator("#tree-zero-access .branches .context").first();
  assert.match(await first.textContent(), /^8\.5%554\.0 KiBsearch::Cache::insert/);
  const program = (size, reads) => ({
    ...{ tb: size, tbk: 1, tl: 900, mb: size, mbk: 1, gb: size, gbk: 1, eb: 0, ebk: 0 },
    ...{ rb: size * reads, wb: 0, acc: [-size, reads], fs: [reads] },
  });
  const sizes = write(
    "sizes.json",
    JSON.stringify({
      ...{ dhatFileVersion: 2, mode: "heap", verb: "Allocated", bklt: true, bkacc: true },
      ...{ tu: "instrs", Mtu: "Minstr", tuth: 500, cmd: "a", pid: 1, te: 1000, tg: 500 },
      pps: [program(8, 1), program(24, 2)],
      ftbl: ["[root]", "0x1: make (a.c:1)", "0x2: make (a.c:2)"],
    }),
  );
  await load(report(sizes));
  assert.match(
    await page.locator("#tree-peak-bytes .facts").first().textContent(),
    /access 8 B: 0-7: 1\naccess 24 B: 0-23: 2/,
  );
});

test("a filter that no stack passes says so, and gives its limit", async () => {
  const { page, load } = await sharedTab();
  await load(dhat);
  for (const [pane, limit] of Object.entries({
    "short-lived": "live at most 500 instructions on average",
    tiny: "average 16 B or less",
    "high-access": "are read or written at least 1,000 times for each byte",
  }))
    assert.equal(
      await page.locator(`#tree-${pane}`).textContent(),
      `No stack qualifies: none has blocks that ${limit}.`,
    );
});

test("a link from Leaks opens Blame under Unfreed, with the leaking caller first", async () => {
  const { page, load } = await sharedTab();
  await load(report(support.trace("leaky", { "main;busy;make": [9000, 0], "main;lose;make": [70, 70] })));
  assert.equal(await page.locator(`${support.entry("make")} .caller .fn`).first().textContent(), "busy");
  await page.locator("#leaks td.name a").click();
  await assertInSight(page, TARGET);
  assert.deepEqual(await visibleTexts(page, '#blame [aria-pressed="true"]'), ["Unfreed"]);
  assert.deepEqual(await visibleTexts(page, `${TARGET} .caller > :not(.b)`), [
    ...["called by lose", "70"],
    ...["called by busy", "0"],
  ]);
});

test("a comparison leads with its largest change, and has a row for a fixed leak", async () => {
  const { page, load } = await sharedTab();
  const old = support.trace("old", { "main;big": [9000, 0], "main;a": [30, 30], "main;b": [500, 0] });
  const newer = support.trace("new", { "main;big": [9000, 0], "main;a": [30, 0], "main;b": [500, 500] });
  await load(report(newer, "--baseline", old, "--notes", write("long.md", "Text\n\n".repeat(80))));
  assert.equal(await page.locator("section").first().getAttribute("id"), "changes");
  await assertInSight(page, "#changes p.strong");
  assert.match(await page.locator("#changes p.strong").textContent(), /^Unfreed grew 1,?566\.7%/);
  const rows = await visibleTexts(page, "#changes tbody tr");
  assert.ok(rows.some((row) => /^-30 B30 B0 Ba/.test(row)), rows.join("\n"));
});

test("a suppression that the program embeds applies to the overview too", async () => {
  const { page, load } = await sharedTab();
  const stacks = { "main;known": [5000, 5000], "main;lose": [70, 70] };
  // heaptrack 1.4 writes the pattern's length before it.
  for (const line of ["S leak:known\n", "S a leak:known\n"]) {
    await load(report(support.trace("suppressed", stacks, line)));
    assert.match(await page.locator(".figures").textContent(), /Unfreed70 B.*4\.9 KiB is suppressed/);
  }
});

test("notes lose no text, and a table keeps its rows", async () => {
  const { page, load } = await sharedTab();
  const table = "| a | b |\n|---|--:|\n| 1 | 2 |\n";
  const notes = `A std::vector<int> grew.\n\n<details>\nhidden words\n</details>\n\n${table}`;
  await load(report(sample("folded/parser.folded"), "--notes", write("kept.md", notes)));
  assert.deepEqual(await visibleTexts(page, "#notes .prose > *"), [
    "A std::vector<int> grew.",
    "<details>\nhidden words\n</details>\n",
    table,
  ]);
});

test("no two columns of a table have one title, and bytes have their unit", async () => {
  const { page, load } = await sharedTab();
  await load(dhat);
  for (const part of ["leaks", "bins", "sites"]) {
    const titles = await page.locator(`#${part} th`).allTextContents();
    assert.deepEqual(titles, [...new Set(titles)], part);
    assert.ok(titles.includes("Unfreed (B)") && titles.includes("Allocated (B)"), part);
  }
});

test("a common size keeps its own row among grouped ones", async () => {
  const { page, load } = await sharedTab();
  const rare = Array.from({ length: 60 }, (_, i) => [`main;rare${i}`, [70 + i, 0]]);
  const common = Array.from({ length: 29 }, (_, i) => [`main;common${i}`, [100, 0]]);
  await load(report(support.trace("sizes", Object.fromEntries([...rare, ...common]))));
  const rows = await page
    .locator("#bins tbody tr")
    .evaluateAll((all) => all.map(({ cells }) => `${cells[0].textContent}: ${cells[1].textContent}`));
  assert.deepEqual(rows, ["65 – 99: 30", "100: 30", "101 – 128: 28", "129 – 256: 1"]);
});

test("what has no name is called the same everywhere, and is not one function", async () => {
  const { page, load } = await sharedTab();
  const tree = "n1: 9 root\n n2: 9 0x1: f\n  n0: 6 0x2: main\n  n0: 3 in 2 places, all below\n";
  await load(report(massifWith("cut", tree)));
  const below = "(below the profiler's threshold)";
  const boxes = await page.locator("#flame-peak-bytes [data-name]").evaluateAll((all) => all.map((box) => box.dataset.name));
  assert.deepEqual(boxes, ["all", "main", "f", below, "f"]);
  assert.deepEqual(await page.locator("#f-f .caller .fn").allTextContents(), ["main", below]);

  await load(report(sample("tracemalloc/indexer-line.txt.zst"), "--keep-allocators"));
  const unknown = await page.locator('.blame [data-name^="UNKNOWN"] th .fn').allTextContents();
  assert.ok(unknown.includes("UNKNOWN+1977") && unknown.includes("UNKNOWN+3023"), String(unknown));
});

test("an index calls a dump's memory in use, and says that it is estimated", async () => {
  const { page, load } = await sharedTab();
  const dumps = ["jemalloc/default.heap", "pprof/go.pb.gz"].map(sample);
  await load(report(...dumps));
  assert.deepEqual(await visibleTexts(page, "th.n"), ["Total", "In use"]);
  await load(report(dumps[0], sample("lsan/gcc-twice.log")));
  assert.deepEqual(await visibleTexts(page, "th.n"), ["Unfreed, or in use"]);
  const rows = await visibleTexts(page, "tbody tr");
  assert.deepEqual(rows.map((row) => row.includes("estimated from samples")), [true, false]);
});

test("an axis goes from 800 k to 1 M", async () => {
  const { page, load } = await sharedTab();
  const snapshot = (number) =>
    `snapshot=${number}\ntime=${number * 1.3e6}\nmem_heap_B=9\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n`;
  await load(report(write("axis.massif", `cmd: a\ntime_unit: i\n${snapshot(0)}${snapshot(1)}`)));
  const labels = await page.locator(".plot text").allTextContents();
  assert.match(labels.join("|"), /\|800 k\|1 M\|1\.2 M\|/);
});

test("a direct leak is the place to fix, with what it holds beside it", async () => {
  const { page, load } = await sharedTab();
  const leak = (kind, bytes, line) =>
    `${kind} leak of ${bytes} byte(s) in 1 object(s) allocated from:\n    #0 0x1 in malloc (/libasan.so+0x1)\n` +
    `    #1 0x${line} in remember /src/a.c:${line}\n    #2 0x9 in main /src/a.c:50\n\n`;
  const log = `==1==ERROR: LeakSanitizer: detected memory leaks\n\n${leak("Direct", 24, 33)}${leak("Indirect", 900, 34)}`;
  await load(report(write("held.log", `${log}SUMMARY: AddressSanitizer: 924 byte(s) leaked in 2 allocation(s).\n`)));
  assert.deepEqual(await visibleTexts(page, ":is(#overview, #top, #leaks) .place"), Array(3).fill("a.c:33"));
  assert.deepEqual(await visibleTexts(page, '#leaks [data-title^="Lost"]'), ["24", "900"]);
  assert.ok(!(await visibleTexts(page, "#leaks th")).includes("Mostly"));
  assert.match(await page.locator("#leaks").textContent(), /24 B leak directly.* 900 B leak indirectly/);
  assert.deepEqual(await page.locator("#leaks .stack .place").allTextContents(), ["a.c:33", "a.c:50"]);
});

test("a leak has one share, whatever is suppressed", async () => {
  const { page, load } = await sharedTab();
  const stacks = { "main;known": [500, 500], "main;lose": [300, 300], "main;drop": [200, 200] };
  await load(report(support.trace("shares", stacks, "S leak:known\n"), "--metric", "end-bytes"));
  assert.deepEqual(await visibleTexts(page, "#top td.share"), ["60.0%", "40.0%"]);
  assert.deepEqual(await visibleTexts(page, "#leaks td.share"), ["60.00%", "40.00%", ""]);
});

test("an index and its pages say that their figures are of a selection or a span", async () => {
  const { page, load } = await sharedTab();
  const runs = ["old", "new"].map((name) => sample(`regression/${name}.massif`));
  for (const [options, title, scope] of [
    [["--focus", "Cache"], "At the peak", /selected stacks only \(focus Cache\)/],
    [["--between", "0%..50%"], "Peak of the span", /only the span from .* to .* instructions/],
  ]) {
    await load(support.reportDirectory(...runs, ...options));
    assert.equal((await visibleTexts(page, "th.n"))[0], title);
    assert.deepEqual((await visibleTexts(page, "tbody tr")).map((row) => scope.test(row)), [true, true]);
    await page.getByRole("link", { name: "new.massif" }).click();
    assert.match(await page.locator(".details").textContent(), scope);
  }
});

test("the tree of a finding does not claim to have all unread blocks", async () => {
  const { page, load } = await sharedTab();
  await load(dhat, "#tree-never-read");
  assert.deepEqual(await visibleTexts(page, '#tree [aria-pressed="true"]'), ["Filled, never read"]);
  assert.match(await page.locator("#tree-never-read").textContent(), /only the stacks that the finding counts.*Zero access/);
});

test("a dump has one number, on the axis and in its tooltip", async () => {
  const { page, load } = await sharedTab();
  await load(report(...support.dumps()), "#timeline");
  const plot = page.locator(".plot:visible");
  assert.match((await plot.locator("text").allTextContents()).join(), /,8,9,10,11,12,Dump/);
  await plot.hover({ position: { x: (await plot.boundingBox()).width / 4, y: 200 } });
  assert.match(await page.locator(".tooltip .strong").first().textContent(), /^(Snapshot 9, after 1 dump|Dump 9)$/);
  assert.doesNotMatch(await page.locator("main").textContent(), /\b1 dumps/);
});

test("a last site is named, where a remainder of one would take its row", async () => {
  const { page, load } = await sharedTab();
  const sites = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`main;f${i}`, [900 - i, 1]]));
  await load(report(support.trace("eleven", sites(11))));
  assert.equal((await visibleTexts(page, "#top td.name")).at(-1), "f10");
  await load(report(support.trace("fifty-one", sites(51))));
  for (const part of ["#sites", "#leaks"]) assert.equal((await visibleTexts(page, `${part} td.name`)).at(-1), "f50");
});

test("the letters of the size classes are explained above their table", async () => {
  const { page, load } = await sharedTab();
  await load(dhat);
  assert.match(await page.locator("#sites p:has(+ .scroller)").textContent(), /^s, m, l, x: the percentage/);
});
