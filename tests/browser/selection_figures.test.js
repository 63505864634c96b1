// The script's sums over the table of stacks, against the program's own JSON.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { assertAsProgram, runOffered, select, shownIn, stackData } = require("./selections.js");
const { report, sample, sharedTab, trace, write } = require("./support.js");

const INSERT = "search::Cache::insert";
const ADD = "search::Index::add";

/** Each profile, with the options of its report, and the selections to try. */
const SELECTIONS = {
  "regression/new.heaptrack.zst": [
    { focus: "search::load_index", metric: "total-bytes" },
    { hide: `${INSERT}\n${ADD}`, metric: "spacetime", flip: 1 },
    { "alloc-fn": "search::load_index", ignore: ADD, metric: "total-blocks" },
    { span: "0..peak", figure: "total-bytes", hide: ADD },
    { span: "30%..end", figure: "surviving-bytes" },
    { span: "peak..end", figure: "end-bytes" },
  ],
  "regression/new.massif": [
    { snapshot: 95, ignore: INSERT },
    { span: "start..50%", figure: "surviving-bytes", focus: "main", flip: 1 },
    { span: "50%..end", figure: "end-bytes", hide: "main" },
  ],
  "regression/new.massif --ignore Cache --by line": [{ span: "start..peak", focus: ADD }],
  "regression/new.dhat.json.zst --keep-allocators --full-names": [
    { hide: "main", metric: "end-bytes" },
  ],
  "regression/new.dhat.json.zst --depth 1": [{ focus: INSERT }],
  "growth/server.heaptrack.zst --between 1s..3s": [{ span: "50%..end", figure: "total-blocks" }],
  "growth/server.heaptrack.zst --at 2s": [{ hide: "srv::remember" }],
  "heaptrack/sqlite3.zst": [
    { ignore: "libsqlite3.so.0", metric: "total-bytes" },
    { hide: "libsqlite3.so.0", metric: "total-blocks" },
  ],
  "mpatrol-trace/forest.trace": [{ span: "25%..75%", figure: "total-bytes" }],
  "jemalloc/accum.heap": [{ hide: "main", metric: "total-bytes" }],
  "pprof/go.pb.gz": [{ focus: "main.(*Broker).Serve", metric: "total-bytes", flip: 1 }],
  "reports/go-seconds.pb.gz": [{ hide: "main.grind", metric: "total-blocks" }],
  "lsan/gcc-twice.log": [{ focus: "main" }],
  "memray/v13.bin": [{ span: "start..peak", figure: "total-blocks" }],
};

test("a selection has the figures of the commands that the page offers", async (t) => {
  const { page, load } = await sharedTab();
  for (const [input, selections] of Object.entries(SELECTIONS))
    await t.test(input, async () => {
      const [name, ...options] = input.split(" ");
      await load(report(sample(name), ...options));
      for (const selection of selections) {
        await select(page, selection);
        const { total, commands } = await assertAsProgram(page, path.dirname(sample(name)));
        assert.ok(total > 0, commands[0]);
        assert.ok(commands[0].split("--between").length <= 2, commands[0]);
      }
    });
});

test("a recursive function counts once, also when what stood between its calls is hidden", async () => {
  const { page, load } = await sharedTab();
  const file = write(
    "recursive.folded",
    "main;walk;visit;walk;visit;walk 100\nmain;walk 10\nmain;visit 1\n",
  );
  await load(report(file), "#top?hide=visit");
  const { entries, boxes } = await assertAsProgram(page, path.dirname(file));
  const walk = entries.find(({ name }) => name === "walk");
  assert.deepEqual(
    [walk.total, walk.self, walk.callers, walk.callees],
    [110, 110, [110, 100], [100]],
  );
  assert.deepEqual(boxes.at(-1), { path: ["all", "main", "walk", "walk ×2"], value: 100 });
});

test("a name with the signs of a pattern, a shell or markup selects only itself", async () => {
  const { page, load } = await sharedTab();
  const names = ["a.b", "it's $HOME", "x|y", "a&b", "v[0]+"];
  const file = write(
    "signs.folded",
    [...names, "axb", "x"].map((name, i) => `main;${name} ${i + 1}\n`).join(""),
  );
  await load(report(file));
  for (const [i, focus] of names.entries()) {
    await select(page, { focus });
    const { total, commands } = await shownIn(page);
    assert.deepEqual(
      [total, runOffered(commands[0], path.dirname(file)).total],
      [i + 1, i + 1],
      commands[0],
    );
  }
});

test("a span heeds suppressions as its command does", async () => {
  const { page, load } = await sharedTab();
  const stacks = { "main;known": [900, 900], "main;embedded": [50, 50], "main;fresh": [7, 7] };
  const file = trace("suppressed", stacks, "S leak:embedded\n");
  await load(report(file, "--suppressions", write("known.supp", "leak:known\n")));
  for (const [span, total] of Object.entries({ "0..1": 57, "0..end": 7 })) {
    await select(page, { span, figure: "end-bytes" });
    assert.equal((await assertAsProgram(page, path.dirname(file))).total, total);
  }
});

test("a cache whose blocks only move between threads does not rise over dumps", async () => {
  const { page, load } = await sharedTab();
  const threads = (...sizes) =>
    [sizes[0] + sizes[1], ...sizes]
      .map((size, i) => `  t${i ? i : "*"}: ${size}: ${size << 20} [0: 0]\n`)
      .join("");
  const dumps = [
    [9, 1],
    [5, 5],
    [1, 9],
  ].map(([first, second], i) =>
    write(
      `jeprof.7.${i}.i${i}.heap`,
      `heap_v2/1024\n${threads(first + i + 1, second)}@ 0x1000\n${threads(first, second)}@ 0x2000\n${threads(i + 1, 0)}\nMAPPED_LIBRARIES:\n`,
    ),
  );
  await load(report(...dumps), "#top?span=start..end&figure=surviving-bytes");
  const { sites } = await assertAsProgram(page, path.dirname(dumps[0]));
  assert.deepEqual(
    sites.map(({ value }) => value),
    [2 << 20],
  );
});

test("a table that had to be cut says by how much, and no figure is further off", async () => {
  const { page, load } = await sharedTab();
  const stacks = Array.from(
    { length: 9000 },
    (_, i) => `main;part${i % 3};${"long_".repeat(60)}${i};site${i % 5} ${9000 - i}\n`,
  );
  const file = write("many.folded", stacks.join(""));
  const html = report(file);
  assert.ok(fs.statSync(html).size < 5e6);
  await load(html, "#top?focus=part1");
  const { wholeStacks } = await stackData(page);
  const cut = ((9000 - wholeStacks) * (9001 - wholeStacks)) / 2;
  const { total, notes, commands } = await shownIn(page);
  const share = ((100 * cut) / ((9000 * 9001) / 2)).toFixed(1);
  assert.match(
    notes[0],
    RegExp(`only the ${wholeStacks.toLocaleString("en")} largest of 9,000 stacks.* ${share}% of`),
  );
  const missing = runOffered(commands[0], path.dirname(file)).total - total;
  assert.ok(missing > 0 && missing <= cut, `${missing} of ${cut}`);

  // The cut stacks keep their sites, so those are exact where no filter needs the callers.
  await select(page, { hide: "main" });
  const sites = runOffered(`hpanalyze summary ${file}`, ".").sites.map(({ name, value }) => [
    name,
    value,
  ]);
  assert.deepEqual(
    (await shownIn(page)).sites.map(({ name, value }) => [name, value]),
    sites,
  );
});

test("the page says where its command may give other figures", async () => {
  const { page, load } = await sharedTab();
  const [massif, server] = [sample("regression/new.massif"), sample("growth/server.heaptrack.zst")];
  for (const [parameters, selection, words] of [
    [[massif], { "alloc-fn": ADD }, /the command looks anew for wrappers/],
    [[massif], { hide: "main" }, /may give up to 256\.0 KiB to other sites/],
    [[massif], { focus: ADD }, /when the whole heap was largest/],
    [[massif], { focus: "absent" }, /no function or library named “absent”/],
    [[massif, "--focus", "Cache"], { focus: "main" }, /also counts those outside it/],
    [[massif, "--depth", "1"], { hide: ADD }, /only the innermost frames/],
    [
      [massif, "--baseline", sample("regression/old.massif")],
      { hide: ADD },
      /Changes from the baseline are not shown/,
    ],
    [[server, "--focus", "compact"], { hide: "main" }, /own peak, which no command can name/],
    [
      [server, "--between", "2s..end"],
      { span: "50%..end", figure: "surviving-bytes" },
      /start at another moment/,
    ],
  ]) {
    await load(report(...parameters), `#top?${new URLSearchParams(selection)}`);
    assert.match((await shownIn(page)).notes.join(" "), words);
  }
});
