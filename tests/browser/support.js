// What the browser tests share: the program, the profiles, Chromium, and the checks of any page.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { after } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(__dirname, "../..");
const PROGRAM = path.resolve(process.env.HPANALYZE ?? path.join(ROOT, "build/hpanalyze"));
const TESTDATA = path.join(ROOT, "testdata");
const CORPUS = process.env.HPA_CORPUS ?? "";
const JENKINS_POLICY =
  "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
const PHONE = { width: 360, height: 740 };

/** The place that the address names, with or without the script. */
const TARGET = ":is(.target, :root:not(.scripted) :target)";

/** The entry of a function in Blame. */
const entry = (name) => `.blame [data-name="${name}"]`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hpanalyze-browser-"));
let browser, server, shared;
let outputs = 0;

after(async () => {
  await (await browser)?.close();
  server?.close();
  fs.rmSync(folder, { recursive: true, maxRetries: 5 });
});

const sample = (name) => path.join(TESTDATA, name);

function write(name, content) {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

/** A heaptrack file of stacks such as "main;make", each with one block: [its size, its size again
 * if it leaks]. All are allocated before any is freed. A frame's line is its depth. */
function trace(name, stacks, moreLines = "") {
  const lines = ["v 10400 3", "X ./app", "I 1000 100000"];
  const numbers = { s: new Map(), i: new Map(), t: new Map() };
  const hex = (number) => number.toString(16);
  function intern(kind, text) {
    const known = numbers[kind];
    if (!known.has(text)) lines.push(`${kind} ${text}`);
    if (!known.has(text)) known.set(text, hex(known.size + 1));
    return known.get(text);
  }
  const string = (text) => intern("s", `${hex(text.length)} ${text}`);
  const frees = [];
  Object.entries(stacks).forEach(([stack, [size, leaked]], kind) => {
    const leaf = stack.split(";").reduce((caller, frame, depth) => {
      const [module, symbol, file] = ["app", frame, "app.c"].map(string);
      const address = `${symbol}${hex(depth)}0`;
      return intern("t", `${intern("i", `${address} ${module} ${symbol} ${file} ${hex(depth + 1)}`)} ${caller}`);
    }, "0");
    lines.push(`a ${hex(size)} ${leaf}`, `+ ${hex(kind)}`);
    if (!leaked) frees.push(`- ${hex(kind)}`);
  });
  const text = [...lines, "c 1", ...frees, "c 2"].join("\n");
  return write(`${name}.heaptrack`, `${text}\n${moreLines}# strings: 1\n# ips: 1\n`);
}

/** Runs the program with -o and a new name that ends as given. Returns the path of the page. */
function output(ending, ...parameters) {
  const target = `${folder}/${++outputs}${ending}`;
  execFileSync(PROGRAM, [...parameters, "--quiet", "-o", target]);
  return ending === "/" ? `${target}index.html` : target;
}

/** Like `output`, for a command that ends with another exit code than 0. */
function outputWithStatus(status, ...parameters) {
  const target = `${folder}/${++outputs}.html`;
  assert.equal(spawnSync(PROGRAM, [...parameters, "-o", target]).status, status);
  return target;
}

/** Five of jemalloc's dumps of one process, numbered from 8, in which `keep` holds ever more. */
function dumps() {
  const symbols = "0x0000000000000010 keep\n0x0000000000000020 cache\n0x000000000000002f main\n";
  const counts = (blocks) => `  t*: ${blocks}: ${blocks * 1e6} [0: 0]\n`;
  return [8, 9, 10, 11, 12].map((number) =>
    write(
      `jeprof.7.${number}.i${number}.heap`,
      `--- symbol\nbinary=app\n${symbols}---\n--- heap\nheap_v2/1024\n${counts(number * 50 + 9)}` +
        `@ 0x10 0x30\n${counts(number * 50)}@ 0x20 0x30\n${counts(9)}\nMAPPED_LIBRARIES:\n`,
    ),
  );
}

const data = (...parameters) =>
  JSON.parse(execFileSync(PROGRAM, [...parameters, "--quiet", "--format", "json"]));

const report = (...parameters) => output(".html", "report", ...parameters);
const reportDirectory = (...parameters) => output("/", "report", ...parameters);

function subfolders(parent) {
  return (fs.existsSync(parent) ? fs.readdirSync(parent, { withFileTypes: true }) : [])
    .filter((child) => child.isDirectory())
    .map((child) => path.join(parent, child.name));
}

/** Every readable profile of testdata, and of the corpus that HPA_CORPUS names, once. */
function profiles() {
  const byContent = new Map();
  // testdata/programs has the figures of programs to record, and no profiles.
  const own = subfolders(TESTDATA).filter((each) => path.basename(each) !== "programs");
  for (const parent of [...subfolders(CORPUS).flatMap(subfolders), ...own]) {
    const list = path.join(parent, "expected.json");
    const expected = fs.existsSync(list) ? JSON.parse(fs.readFileSync(list, "utf8")) : null;
    const names = expected
      ? Object.keys(expected).filter((name) => !expected[name].error)
      : fs.readdirSync(parent).filter((name) => /\.(zst|massif)$/.test(name));
    for (const file of names.map((name) => path.join(parent, name)))
      byContent.set(fs.readFileSync(file, "latin1"), file);
  }
  return [...byContent.values()];
}

function chromiumPath() {
  for (const name of ["chromium", "chromium-browser"])
    for (const directory of process.env.PATH.split(path.delimiter))
      if (fs.existsSync(path.join(directory, name))) return path.join(directory, name);
  throw new Error("chromium is not on the PATH");
}

/** The address of a file on a local server that sends the header that Jenkins does. */
async function jenkinsUrl(file) {
  if (!server) {
    const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
    server = http.createServer((request, response) => {
      const served = path.join(folder, request.url);
      if (!fs.existsSync(served)) return response.writeHead(204).end();
      response.setHeader("Content-Type", types[path.extname(served)]);
      response.setHeader("Content-Security-Policy", JENKINS_POLICY);
      return response.end(fs.readFileSync(served));
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  }
  return `http://127.0.0.1:${server.address().port}/${path.relative(folder, file)}`;
}

/** A tab that notes what it should never see: errors, dialogs, and requests for other files. */
async function newTab(t, { jenkins = false, ...options } = {}) {
  browser ??= chromium.launch({ executablePath: chromiumPath() });
  const context = await (
    await browser
  ).newContext({
    viewport: { width: 1280, height: 900 },
    ...options,
  });
  t?.after(() => context.close());
  const page = await context.newPage();
  let problems = [];
  let allowed = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (message) => {
    // Chromium says so when the policy does its job on our script.
    if (!(jenkins && /Blocked script execution|report\.js/.test(message.text())))
      problems.push(message.text());
  });
  await context.route("**/*", (route) => {
    const url = route.request().url();
    if (allowed.includes(url) || url.endsWith("/favicon.ico")) return route.continue();
    problems.push(`request: ${url}`);
    return route.abort();
  });
  return {
    page,
    problems: () => problems,
    async load(file, hash = "") {
      const url = jenkins ? await jenkinsUrl(file) : pathToFileURL(file).href;
      const siblings = path.dirname(file) === folder ? [] : fs.readdirSync(path.dirname(file));
      allowed = [url, ...siblings.map((name) => new URL(name, url).href)];
      problems = [];
      // Else the same file with another hash would not load anew.
      if (page.url().startsWith(url)) await page.goto("about:blank");
      await page.goto(url + hash);
    },
  };
}

/** One tab for all the tests of a file that need no settings of their own: a new one is slow. */
async function sharedTab(viewport = { width: 1280, height: 900 }) {
  shared ??= await newTab(null);
  assert.deepEqual(shared.problems(), []);
  await shared.page.setViewportSize(viewport);
  return shared;
}

async function open(t, file, options) {
  const tab = await newTab(t, options);
  await tab.load(file);
  return tab;
}

/** Every link resolves, ids are unique, nothing sticks out sideways, and nothing went wrong. */
async function assertSound({ page, problems }) {
  const found = await page.evaluate(() => {
    const ids = [...document.querySelectorAll("[id]")].map((element) => element.id);
    const known = new Set(ids);
    const links = [...document.querySelectorAll('a[href^="#"]')].map((a) => a.getAttribute("href"));
    return {
      hasLinks: links.length > 0,
      dangling: links.filter((link) => !known.has(link.slice(1))),
      repeatedIds: ids.length - known.size,
      overflows: document.documentElement.scrollWidth > innerWidth,
      unknownFigures: [...document.querySelectorAll(".drawing, .value, .n, .heat")].some(
        (element) => /"-?(nan|inf)|>-?(nan|inf)\b/i.test(element.outerHTML),
      ),
    };
  });
  assert.deepEqual(
    { ...found, problems: problems() },
    {
      hasLinks: true,
      dangling: [],
      repeatedIds: 0,
      overflows: false,
      unknownFigures: false,
      problems: [],
    },
  );
}

const visibleTexts = (page, selector) =>
  page.locator(`${selector} >> visible=true`).allTextContents();

/** Its top is on the screen, and no sticky bar covers it. */
async function assertInSight(page, selector) {
  const where = await page.locator(selector).evaluate((element) => {
    const { left, top } = element.getBoundingClientRect();
    const onTop = document.elementFromPoint(left + 12, top + 6);
    return { top, isInSight: element.contains(onTop) };
  });
  assert.ok(where.isInSight, `${selector} is at ${where.top}`);
}

async function assertAccessible({ page }) {
  await page.evaluate(require("axe-core").source);
  const violations = await page.evaluate(async () => {
    const results = await globalThis.axe.run({ resultTypes: ["violations"], preload: false });
    return results.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  });
  assert.deepEqual(violations, []);
}

/** One run of the Nu validator for all the files, since Java is slow to start. */
function assertValid(files) {
  const jar = String(require("vnu-jar"));
  const options = ["--errors-only", "--also-check-css", "--also-check-svg"];
  const result = spawnSync("java", ["-Xss4m", "-jar", jar, ...options, ...files], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.equal(result.status, 0, result.error ?? result.stderr.slice(0, 4000));
}

module.exports = {
  PHONE,
  PROGRAM,
  TARGET,
  assertAccessible,
  assertInSight,
  assertSound,
  assertValid,
  data,
  dumps,
  entry,
  newTab,
  open,
  output,
  outputWithStatus,
  profiles,
  report,
  reportDirectory,
  sample,
  sharedTab,
  trace,
  visibleTexts,
  write,
};
