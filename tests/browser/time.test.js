// Growth, the chart's switch, spans, and what sampling and folding do to figures.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const support = require("./support.js");

const { TARGET, assertInSight, assertSound, report, sample, sharedTab, visibleTexts } = support;

const SERVER = sample("growth/server.heaptrack.zst");
const server = report(SERVER);

const bytesOf = (text) => Number(text.match(/^[\d,]+(?= B)/)[0].replaceAll(",", ""));

/** What the page shows for its span, and what the command that it offers answers. */
async function spanFigures(page, profile) {
  const shown = await page.evaluate(() => {
    const view = document.querySelector("#top .span-view");
    return {
      caption: view.querySelector(".caption").textContent,
      command: view.querySelector(".command").textContent,
      sites: [...view.querySelectorAll("tbody tr:has(.fn)")].map(({ cells }) => [
        cells[2].textContent,
        cells[1].textContent,
      ]),
      main: document.querySelector('#flame .span-view [data-name="main"]')?.dataset.figures,
    };
  });
  const options = shown.command.split(" ").slice(3);
  const summary = support.data("summary", profile, ...options, "--threshold", "0");
  const main = support.data("blame", profile, ...options).functions.find((f) => f.name === "main");
  assert.equal(bytesOf(shown.caption), summary.total, shown.command);
  const largest = summary.sites.map(({ value }) => value).sort((a, b) => b - a);
  assert.deepEqual(shown.sites.map(([, text]) => bytesOf(text)), largest.slice(0, 10), shown.command);
  for (const [name, text] of shown.sites)
    assert.ok(summary.sites.some((site) => site.value === bytesOf(text) && site.name.includes(name.split("::").at(-1))), name);
  if (shown.main) assert.equal(bytesOf(shown.main), main.total, shown.command);
  return summary.total;
}

test("a span has the figures of the command that the page offers", async (t) => {
  const { page, load } = await sharedTab();
  for (const [input, figures] of Object.entries({
    "regression/new.heaptrack.zst": ["Allocated", "Net rise", "In use at its end"],
    "regression/new.massif": ["Net rise", "In use at its end"],
    "regression/new.massif --ignore Cache": ["Net rise", "In use at its end"],
    "mpatrol-trace/forest.trace": ["Allocated", "In use at its end"],
  }))
    await t.test(input, async () => {
      const [name, ...filter] = input.split(" ");
      await load(report(sample(name), ...filter));
      const moments = await page
        .locator(".span-stops li")
        .evaluateAll((stops) => stops.map((stop) => stop.dataset.moment));
      const middle = moments[moments.length >> 1];
      let sum = 0;
      for (const span of [`${moments[0]}..${middle}`, `${middle}..${moments.at(-1)}`]) {
        await page.evaluate((hash) => (location.hash = hash), `#top?span=${span}`);
        assert.deepEqual(await visibleTexts(page, "#top .tabs button"), figures);
        for (const figure of figures) {
          await page.locator("#top").getByRole("button", { name: figure }).dispatchEvent("click");
          sum += await spanFigures(page, sample(name));
        }
      }
      assert.ok(sum > 0);
    });
});

test("a span is selected by dragging or by keyboard, and Back undoes it", async () => {
  const tab = await sharedTab();
  const { page } = tab;
  await tab.load(server, "#timeline");
  const { x, y, width } = await page.locator("#timeline-sites .plot").boundingBox();
  await page.mouse.move(x + width / 4, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 200, { steps: 2 });
  await page.mouse.up();
  const shade = await page.locator("#timeline-sites .span-shade").boundingBox();
  assert.deepEqual([(shade.x - x) / width, shade.width / width].map((part) => Math.round(part * 4)), [1, 1]);
  assert.equal(await page.locator(".picked").isVisible(), false);
  assert.deepEqual(await visibleTexts(page, ":is(#top, #flame) .panes"), []);
  const dragged = await spanFigures(page, SERVER);
  await page.getByRole("slider", { name: "To" }).press("End");
  assert.ok((await spanFigures(page, SERVER)) > dragged);
  await page.locator('#flame .span-view [data-name="main"]').dispatchEvent("click");
  assert.deepEqual(await visibleTexts(page, "#flame .tools a"), ["main"]);
  await assertSound(tab);
  await support.assertAccessible(tab);
  await page.goBack();
  await page.goBack();
  assert.deepEqual(await visibleTexts(page, ".span-view, .span-shade"), []);
  assert.equal(await page.locator("#top-peak-bytes").isVisible(), true);
});

// One :has() on a large element can restyle the whole page, and make a large report slow.
test("a change of span restyles little but the span's own parts", async () => {
  const { page, load } = await sharedTab();
  const browser = page.context().browser();
  const slider = page.getByRole("slider", { name: "From" });
  await load(server, "#timeline");
  await slider.press("ArrowRight");
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  await slider.press("ArrowRight");
  const own = await page.locator(".span-view *, .span-controls *").count();
  const restyled = JSON.parse(await browser.stopTracing())
    .traceEvents.filter(({ name }) => name === "UpdateLayoutTree")
    .reduce((sum, { args }) => sum + args.elementCount, 0);
  assert.ok(restyled > 0 && restyled < 3 * own, `${restyled} elements for ${own}`);
});

test("the chart switches between live bytes, allocation rate and RSS where recorded", async () => {
  const { page, load } = await sharedTab();
  await load(server, "#timeline?chart=rss");
  const tabs = ["By call site", "Heap", "Allocation rate", "RSS"];
  assert.deepEqual(await visibleTexts(page, "#timeline .tabs button"), tabs);
  const widths = new Set();
  for (const tab of tabs) {
    await page.locator("#timeline").getByRole("button", { name: tab, exact: true }).click();
    widths.add((await page.locator(".plot:visible").boundingBox()).width);
  }
  assert.ok(widths.size === 1 && Math.min(...widths) > 800, [...widths].join());
  await page.locator("#timeline-rss .plot").hover();
  assert.match(await page.locator(".tooltip").textContent(), /RSS[\d.]+ MiB/);

  await load(server, "#timeline?chart=rate");
  await page.locator("#timeline-rate .plot").press("Enter");
  assert.match(
    await page.locator(".tooltip").textContent(),
    /^From .*Allocated per second253\.4 MiBsrv::compact22\d\.\d MiB/,
  );
  assert.match(await page.locator(".picked").textContent(), /--snapshot \d+$/);
  const allocated = await page
    .locator(".intervals td:nth-child(4)")
    .evaluateAll((cells) => cells.reduce((sum, cell) => sum + Number(cell.dataset.value ?? 0), 0));
  assert.equal(allocated, 188_800_720);
  await load(report(sample("regression/new.massif")));
  assert.equal(await page.locator("#timeline-rate, #timeline-rss").count(), 0);
});

test("a rising site has its curve, and links to its entry and its source", async () => {
  const { page, load } = await sharedTab();
  const [riser] = support.data("growth", SERVER).sites;
  await load(report(SERVER, "--source-url", "https://example.org/{file}#L{line}"), "#growth");
  const row = page.locator("#growth tbody tr").first();
  const points = (await row.locator(".curve polygon").getAttribute("points")).split(" ");
  assert.equal(points.length, riser.sizes.length + 2);
  assert.match(await row.locator(".where a").getAttribute("href"), RegExp(`server.cpp#L${riser.line}$`));
  await row.locator(".name a").click();
  await assertInSight(page, TARGET);
  assert.ok(riser.name.includes(await page.locator(TARGET).getAttribute("data-name")));
  await load(report(sample("regression/old.dhat.json.zst")));
  assert.equal(await page.locator("#growth").count(), 0);
});

test("sampled figures have their margin in the sites, the flame graph, the tree and blame", async () => {
  const { page, load } = await sharedTab();
  await load(report(sample("jemalloc/default.heap")));
  for (const part of ["#top td[data-title=Margin]", ".flame title", ".context .margin", ".blame .margin"])
    assert.match(await page.locator(part).first().textContent(), /±[\d.]+%/, part);
  await load(server);
  assert.doesNotMatch(await page.locator("main").textContent(), /±/);
});

test("folded wrappers are named, with the reason, and stand in a site's stack", async () => {
  const { page, load } = await sharedTab();
  await load(report(sample("heaptrack/sqlite3.zst")), "#top");
  await page.locator(".wrappers summary").click();
  const [wrapper] = support.data("summary", sample("heaptrack/sqlite3.zst")).wrappers;
  assert.ok((await visibleTexts(page, ".wrappers li")).includes(`${wrapper.name}: ${wrapper.reasons.join("; ")}.`));
  await page.locator("#top .stack summary").first().click();
  assert.match((await visibleTexts(page, "#top .folded")).join(), /sqlite3Malloc/);
});
