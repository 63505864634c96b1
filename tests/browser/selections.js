// Compares what a page shows for a selection with the JSON of the commands that it offers.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");

const PROGRAM = path.resolve(
  process.env.HPANALYZE ?? path.join(__dirname, "../../build/hpanalyze"),
);

/** Runs a command as a reader would paste it, in the folder of the profile. */
function runOffered(command, folder) {
  const line = `${command.replace(/^hpanalyze/, '"$0"')} --quiet --format json --threshold 0`;
  return JSON.parse(
    execFileSync("sh", ["-c", line, PROGRAM], { cwd: folder, maxBuffer: Infinity }),
  );
}

const select = (page, parameters, place = "top") =>
  page.evaluate(
    (hash) =>
      new Promise((resolve) => {
        if (location.hash === hash) resolve();
        addEventListener("hashchange", () => resolve(), { once: true });
        location.hash = hash;
      }),
    `#${place}?${new URLSearchParams(parameters)}`,
  );

/** Runs in the page. */
function readSelection() {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const text = (selector, root = document) => root.querySelector(selector)?.textContent;
  const valueOf = (element) => Number(element?.dataset.value ?? 0);
  const callers = [];
  return {
    total: valueOf(document.querySelector("#top .selected .caption")),
    caption: text("#top .selected .caption"),
    notes: all("#top .selected-summary .remark").map((note) => note.textContent),
    commands: all(".selected .command").map((command) => command.textContent),
    sites: all("#top .selected tbody tr").map((row) => ({
      name: text(".name .fn", row),
      value: valueOf(row.cells[1]),
      blocks: row.querySelector("[data-title=Blocks]")
        ? valueOf(row.querySelector("[data-title=Blocks]"))
        : undefined,
      margin: text("[data-title=Margin]", row),
      place: text(".where .place", row),
      callers: all(".called-from > .fn", row).map((caller) => caller.textContent),
    })),
    entries: all("#blame .selected tbody").map((entry) => ({
      name: text("th .fn", entry),
      total: valueOf(entry.rows[0].cells[1]),
      self: valueOf(entry.querySelector(".self")?.cells[1]),
      callers: all(".caller:not(.rest)", entry).map((row) => valueOf(row.cells[1])),
      callees: all(".callee:not(.rest)", entry).map((row) => valueOf(row.cells[1])),
      hasUnknownCallers: entry.textContent.includes("(callers unknown)"),
    })),
    boxes: all("#flame .selected .drawing > *").map((box) => {
      callers.length = Number(box.lastChild.getAttribute("y")) / 22;
      callers.push(box.dataset.name);
      return { path: [...callers], value: valueOf(box) };
    }),
  };
}

async function shownIn(page) {
  await page.locator("#blame[aria-busy]").waitFor({ state: "detached" });
  return page.evaluate(readSelection);
}

const largestFirst = (values) => values.filter(Boolean).sort((a, b) => b - a);

/** Spacetime is a real number. No count in these tests is large enough to be off by one here. */
const isNear = (a, b) => Math.abs(a - b) <= 1e-10 * a;
const areNear = (some, others) => some.every((value, i) => isNear(value, others[i]));

function assertSites(shown, summary, command) {
  const named = shown.sites.filter(({ name }) => name);
  const values = largestFirst(summary.sites.map(({ value }) => value));
  assert.ok(
    isNear(
      shown.sites.reduce((sum, { value }) => sum + value, 0),
      summary.total,
    ),
    command,
  );
  assert.ok(named.length >= Math.min(values.length, 10), command);
  for (const site of named) {
    const same = summary.sites.filter(({ value }) => isNear(value, site.value));
    assert.ok(same.length, `${command}: ${site.name} has ${site.value}`);
    if (same.length > 1 || same[0].kind) continue;
    const [{ line, blocks, margin, value, callers, lines, "called-from": chain }] = same;
    const about = `${command}: ${site.name}`;
    // Where nothing dominates, two lines or callers may tie.
    if (line && !lines) assert.match(site.place, RegExp(`:${line}$`), about);
    const nearest = chain?.replace(/^itself( < )?/, "").split(" < ")[0];
    if (nearest && !callers)
      assert.ok(site.callers[0]?.includes(nearest), `${about}: ${site.callers} for ${chain}`);
    if (site.blocks !== undefined) assert.equal(site.blocks, blocks, about);
    // The page rounds a margin to a percent, and JSON to a whole number.
    const shownMargin = (parseFloat(site.margin?.slice(1) ?? "0") * value) / 100;
    assert.ok(
      Math.abs(shownMargin - (margin ?? 0)) <= 0.5 + value * 0.006,
      `${about}: ${site.margin} for ${margin}`,
    );
  }
}

function assertBlame(shown, blame, command) {
  const valuesOf = (calls) => largestFirst(calls.map(({ value }) => value));
  // The program has "(root)" in place of "(callers unknown)".
  const entries = shown.entries.filter(({ hasUnknownCallers }) => !hasUnknownCallers);
  for (const entry of entries) {
    const isSame = (other) =>
      areNear([entry.total, entry.self], [other.total, other.self]) &&
      areNear(largestFirst(entry.callers), valuesOf(other.ancestors)) &&
      areNear(largestFirst(entry.callees), valuesOf(other.descendants));
    assert.ok(blame.functions.some(isSame), `${command}: ${JSON.stringify(entry)}`);
  }
}

/** Every box of a function is as wide as a context of the tree that has that function. */
function assertFlame(shown, tree, command) {
  const names = new Map(tree.frames.map(({ id, name }) => [id, name]));
  for (const box of shown.boxes.slice(1)) {
    const word = box.path.at(-1).match(/^(?:\w+::)*(\w*)/)[1];
    const isSame = ({ value, frames }) =>
      isNear(value, box.value) && frames.some((id) => names.get(id).includes(word));
    if (word) assert.ok(tree.nodes.some(isSame), `${command}: ${JSON.stringify(box)}`);
  }
}

/** Top sites, the flame graph and Blame have the figures of their commands. Returns what is shown. */
async function assertAsProgram(page, folder) {
  const shown = await shownIn(page);
  const [summary, tree, blame] = shown.commands.map((command) => runOffered(command, folder));
  assert.ok(
    isNear(shown.total, summary.total),
    `${shown.commands[0]}: ${shown.total} for ${summary.total}`,
  );
  if (!shown.total) return shown;
  assert.ok(shown.boxes.length > 1 && shown.entries.length > 1, shown.commands[0]);
  assertSites(shown, summary, shown.commands[0]);
  assertFlame(shown, tree, shown.commands[1]);
  // `blame` reads no series of dumps, so there the page offers the summary again.
  if (blame.functions) assertBlame(shown, blame, shown.commands[2]);
  return shown;
}

/** The table as it stands in the page. */
const stackData = (page) =>
  page.locator("script.stacks").evaluate((script) => JSON.parse(script.text));

module.exports = { assertAsProgram, runOffered, select, shownIn, stackData };
