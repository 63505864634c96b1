// Every command that a page offers runs, as it stands, in the folder of the page's input.
"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");
const support = require("./support.js");

const { output, report, reportDirectory, sample, sharedTab } = support;

const [OLD, NEW] = ["old", "new"].map((name) => sample(`regression/${name}.heaptrack.zst`));
const MASSIF = sample("regression/new.massif");
const SERVER = sample("growth/server.heaptrack.zst");
const DUMPS = support.dumps();
const V8_DUMPS = [1, 2, 3, 4].map((number) => sample(`v8/series.${number}.heapprofile.zst`));

/** Runs in the page. Returns the commands that it has at first, at a snapshot, and in a span. */
async function collectCommands() {
  const found = new Map();
  async function collect(heap) {
    await new Promise((resolve) => setTimeout(resolve));
    for (const { textContent } of document.querySelectorAll(".command"))
      if (textContent && !found.has(textContent))
        found.set(textContent, textContent.includes("--snapshot") ? heap : undefined);
  }
  await collect();
  const row = [...document.querySelectorAll(".snapshots tr[data-sites]")].at(-1);
  if (row) {
    const changed = new Promise((resolve) => addEventListener("hashchange", resolve));
    location.hash = `#timeline?snapshot=${row.dataset.number}`;
    await changed;
    await collect(Number(row.cells[2].dataset.value ?? 0));
  }
  const slider = document.querySelector(".span-controls input");
  if (slider) {
    slider.value = 1;
    slider.dispatchEvent(new Event("change"));
    await collect();
  }
  for (const tab of document.querySelectorAll("#top .tabs button")) {
    tab.click();
    await collect();
  }
  return [...found];
}

function run(command, input) {
  return spawnSync("sh", ["-c", `hpanalyze() { "$PROGRAM" "$@"; }; ${command}`], {
    cwd: path.dirname(input),
    env: { ...process.env, PROGRAM: support.PROGRAM },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
}

/** Returns the commands that it ran. */
async function runCommandsOf(file, input) {
  const { page, load } = await sharedTab();
  await load(file);
  const commands = await page.evaluate(collectCommands);
  for (const [command, heap] of commands) {
    const { status, stdout, stderr } = run(command, input);
    assert.ok(status === 0 && stdout, `${command}\n${stderr}`);
    assert.doesNotMatch(stderr, /matches no|no effect/, command);
    assert.doesNotMatch(command, /(--between|--metric|--by) .*\1 /);
    if (heap) assert.equal(JSON.parse(run(`${command} --format json`, input).stdout).total, heap, command);
  }
  return commands.map(([command]) => command);
}

/** One profile of each format, and those with a finding that offers a command of its own. */
function someProfiles() {
  const byFolder = new Map(support.profiles().map((profile) => [path.dirname(profile), profile]));
  const special = "dhat/stripped.json massif/case-no-location.massif regression/new.heaptrack.zst surveys/pinned.hpz";
  return [...byFolder.values(), ...special.split(" ").map(sample)];
}

test("the commands in the report of each format run", async (t) => {
  const names = new Set();
  for (const profile of process.env.HPA_THOROUGH ? support.profiles() : someProfiles())
    await t.test(path.relative(sample(""), profile), async () => {
      for (const command of await runCommandsOf(report(profile), profile))
        names.add(command.split(" ")[1]);
    });
  for (const name of ["summary", "tree", "growth", "leaks", "bins", "blame"])
    assert.ok(names.has(name), `no page offers ${name}`);
});

test("so do those of a series, a selection, a comparison and an index", async (t) => {
  const besideIndex = (index, name) => path.join(path.dirname(index), `${name}.html`);
  const kinds = {
    "numbered dumps": [report(...DUMPS), DUMPS[0]],
    "some of the dumps": [report(...DUMPS.slice(1)), DUMPS[0]],
    "a span of dumps": [report(...DUMPS, "--between", "1..4"), DUMPS[0]],
    "dumps with a focus": [report(...DUMPS, "--focus", "keep"), DUMPS[0]],
    "V8's dumps": [output(".html", "timeline", ...V8_DUMPS), V8_DUMPS[0]],
    "a span of a trace": [report(SERVER, "--between", "20%..80%"), SERVER],
    "a span of snapshots": [report(MASSIF, "--between", "20%..80%"), MASSIF],
    "a focus": [report(NEW, "--focus", "load_index", "--hide", "search::tokenize"), NEW],
    "a focus on snapshots": [report(MASSIF, "--focus", "Cache::insert"), MASSIF],
    "by file": [report(NEW, "--by", "file"), NEW],
    "with allocators": [report(NEW, "--keep-allocators"), NEW],
    "a baseline": [report(NEW, "--baseline", OLD), NEW],
    "a page of an index": [besideIndex(reportDirectory(OLD, NEW), "new.heaptrack.zst"), NEW],
    "a summary": [output(".html", "summary", NEW), NEW],
  };
  for (const [name, [file, input]] of Object.entries(kinds))
    await t.test(name, async () => assert.notDeepEqual(await runCommandsOf(file, input), []));
  // These pages need not offer any.
  await runCommandsOf(output(".html", "growth", ...DUMPS), DUMPS[0]);
  for (const file of [reportDirectory(OLD, NEW), output(".html", "trend", OLD, NEW), output(".html", "diff", OLD, NEW)])
    await runCommandsOf(file, NEW);
});

test("a command that shows one instant of a series says that it adds nothing up", () => {
  const { stdout, stderr } = run("hpanalyze leaks jeprof.7.*.heap", DUMPS[0]);
  assert.match(stdout, /609,000,000 B in 609 blocks in use/);
  assert.match(stderr, /the 5 files are read as dumps of one process, and not added up/);
});
