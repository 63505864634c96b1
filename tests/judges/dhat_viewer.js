#!/usr/bin/env node
// Prints what Valgrind's DHAT viewer shows for a file, without a browser.
//
//   dhat_viewer.js FILE [SORT_INDEX]   the page's text, every node expanded
//   dhat_viewer.js --totals FILE       the root's figures as JSON, under hpanalyze's metric names
//   dhat_viewer.js --every-order FILE  a JSON list of the text in each order; null where disabled
//   dhat_viewer.js --list              the sort orders and their indexes
//
//   --all    treat every node as significant, so that nothing is aggregated
//   --time   the viewer's own timing line, on standard error
//
// FILE is uncompressed JSON; `-` is standard input. Without SORT_INDEX the viewer's default holds.
// Exit codes: 0 shown; 1 the viewer rejected the file; 2 wrong usage, no viewer, an unreadable
// file, or a sort order that the viewer disables for this file.
//
// The viewer is not part of this script. The installed dh_view.js (or the one named by $DH_VIEW)
// is loaded at run time and driven as a user would: open the page, pick a file, pick an order.
// Numbers are always formatted as en-US, whatever the locale.
"use strict";
const fs = require("fs");
const vm = require("vm");

const VIEWER_PATHS = ["/usr/libexec/valgrind", "/usr/lib/valgrind", "/usr/local/libexec/valgrind"]
  .map((dir) => `${dir}/dh_view.js`);
const USAGE = "usage: dhat_viewer.js [--all] [--time] [--totals | --every-order] FILE [SORT_INDEX] | --list";

class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// Just as much of a DOM node as the viewer touches.
class FakeNode {
  constructor(text = "") {
    this.textContent = text;
    this.childNodes = [];
    this.parentNode = null;
  }
  appendChild(child) {
    child.parentNode = this;
    this.childNodes.push(child);
  }
  replaceChild(fresh, old) {
    fresh.parentNode = this;
    this.childNodes[this.childNodes.indexOf(old)] = fresh;
  }
  cloneNode() {
    return new FakeNode();
  }
  set selected(on) {
    if (on) this.parentNode.selectedIndex = this.parentNode.childNodes.indexOf(this);
  }
}

function textOf(root) {
  const parts = [];
  const todo = [root];
  while (todo.length > 0) {
    const node = todo.pop();
    parts.push(node.textContent);
    for (let i = node.childNodes.length - 1; i >= 0; i--) todo.push(node.childNodes[i]);
  }
  return parts.join("");
}

// The viewer runs in this script's own realm: a separate vm context would slow down its every
// use of a global, and make it an unfair peer in benchmarks.
const viewer = (expression) => vm.runInThisContext(expression);

function openPage() {
  const path = process.env.DH_VIEW || VIEWER_PATHS.find((p) => fs.existsSync(p));
  if (!path || !fs.existsSync(path)) throw new Failure(2, "no dh_view.js: install valgrind or set DH_VIEW");
  const LocalFormat = Intl.NumberFormat;
  Intl.NumberFormat = function (_locale, options) {
    return new LocalFormat("en-US", options);
  };
  globalThis.document = {
    body: new FakeNode(),
    location: { search: "" },
    createElement: () => new FakeNode(),
    createTextNode: (text) => new FakeNode(text),
  };
  globalThis.FileReader = class {
    readAsText(file) {
      this.onload({ target: { result: file.text } });
    }
  };
  vm.runInThisContext(fs.readFileSync(path, "utf8"), { filename: path });
  viewer("onLoad")();
}

function pickFile(name) {
  let text;
  try {
    // Like a browser: a byte order mark is dropped, and invalid UTF-8 becomes U+FFFD.
    text = new TextDecoder().decode(fs.readFileSync(name === "-" ? 0 : name));
  } catch (error) {
    throw new Failure(2, `${name}: ${error.message}`);
  }
  const input = viewer("gInput");
  input.files = [{ name, text }];
  try {
    input.onchange();
  } catch (error) {
    throw new Failure(1, `${name}: ${error}`);
  }
}

function totals() {
  const root = viewer("gRoot");
  const data = viewer("gData");
  const metrics = { "total-bytes": root._totalBytes, "total-blocks": root._totalBlocks };
  if (data.bklt) {
    metrics["peak-bytes"] = root._atTGmaxBytes;
    metrics["peak-blocks"] = root._atTGmaxBlocks;
    metrics["end-bytes"] = root._atTEndBytes;
    metrics["end-blocks"] = root._atTEndBlocks;
    metrics["lifetime"] = root._totalLifetimes;
  }
  if (data.bkacc) {
    metrics["read-bytes"] = root._readsBytes;
    metrics["write-bytes"] = root._writesBytes;
  }
  return `${JSON.stringify(metrics)}\n`;
}

function run(argv) {
  const flags = new Set(argv.filter((a) => a.startsWith("--")));
  const [file, order, ...extra] = argv.filter((a) => !a.startsWith("--"));
  const known = ["--all", "--time", "--totals", "--every-order", "--list"];
  if (extra.length > 0 || [...flags].some((f) => !known.includes(f))) throw new Failure(2, USAGE);

  openPage();
  const menu = viewer("gSelect");
  if (flags.has("--list")) return menu.childNodes.map((o, i) => `${i} ${o.textContent}\n`).join("");
  if (file === undefined) throw new Failure(2, USAGE);

  if (flags.has("--every-order")) {
    return JSON.stringify(menu.childNodes.map((_, index) => {
      menu.selectedIndex = index;
      pickFile(file);
      return menu.selectedIndex === index ? textOf(viewer("gMainDiv")) : null;
    }));
  }
  if (order !== undefined) {
    if (!/^\d+$/.test(order) || !menu.childNodes[Number(order)]) throw new Failure(2, `no sort order ${order}`);
    menu.selectedIndex = Number(order);
  }
  if (flags.has("--all")) for (const entry of viewer("gSelectData")) entry.sig = () => true;
  const wanted = menu.selectedIndex;
  pickFile(file);
  if (menu.selectedIndex !== wanted) throw new Failure(2, `${file}: sort order ${wanted} is disabled for this file`);

  if (flags.has("--time")) console.error(textOf(viewer("gTimingsDiv")));
  return flags.has("--totals") ? totals() : textOf(viewer("gMainDiv"));
}

process.stdout.on("error", (error) => {
  if (error.code !== "EPIPE") throw error;
});
try {
  process.stdout.write(run(process.argv.slice(2)));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`dhat_viewer: ${error.message}`);
  process.exitCode = error.status;
}
