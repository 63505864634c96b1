// Growth, the chart's switch, spans, and what sampling and folding do to figures.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertAsProgram, select, shownIn } = require("./selections.js");
const support = require("./support.js");

const { TARGET, assertInSight, assertSound, report, sample, sharedTab, visibleTexts } = support;

const SERVER = sample("growth/server.heaptrack.zst");
const server = report(SERVER);

const spanTotal = async (page) => (await assertAsProgram(page, sample("growth"))).total;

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
  const dragged = await spanTotal(page);
  await page.getByRole("slider", { name: "To" }).press("End");
  assert.ok((await spanTotal(page)) > dragged);
  await page.locator('#flame .selected [data-name="main"]').dispatchEvent("click");
  assert.deepEqual(await visibleTexts(page, "#flame .tools a"), ["main"]);
  await support.assertAccessible(tab);
  await page.goBack();
  await page.goBack();
  await page.locator("#blame .selected").waitFor({ state: "detached" });
  assert.deepEqual(await visibleTexts(page, ".selected, .span-shade"), []);
  assert.equal(await page.locator("#top-peak-bytes").isVisible(), true);
  await assertSound(tab);
});

test("a finger scrolls the page over the chart, and selects a span only along it", async (t) => {
  const { page, load } = await support.newTab(t, { viewport: support.PHONE, hasTouch: true, isMobile: true });
  const session = await page.context().newCDPSession(page);
  async function swipe(points) {
    await load(server, "#timeline");
    const { x, y } = await page.locator("#timeline-sites .plot").boundingBox();
    const top = await page.evaluate(() => scrollY);
    for (const [i, [right, down]] of points.entries())
      await session.send("Input.dispatchTouchEvent", {
        type: i ? "touchMove" : "touchStart",
        touchPoints: [{ x: x + 40 + right, y: y + 250 + down }],
      });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    return top;
  }
  // A slanted swipe moves far enough sideways to start a drag before the browser takes it over.
  const top = await swipe([[0, 0], [9, -11], [25, -35], [60, -90], [100, -160]]);
  await page.waitForFunction((before) => scrollY > before + 50, top);
  assert.doesNotMatch(page.url(), /span=/);
  assert.deepEqual(await visibleTexts(page, ".span-shade, .selection-bar"), []);
  await swipe([[0, 0], [20, 1], [60, 2], [140, 3]]);
  await page.waitForURL(/span=/);
});

test("a span that reaches the end shows who kept memory until the exit", async () => {
  const { page, load } = await sharedTab();
  await load(server, "#top?span=50%25..100%25&figure=surviving-bytes");
  const { sites, caption } = await assertAsProgram(page, sample("growth"));
  assert.deepEqual(sites.map(({ name, value }) => [name, value]), [["srv::open_session", 204436], ["srv::audit", 7392]]);
  assert.match(caption, /leaving out the frees at the exit/);
});

test("a typed span that the page cannot show as typed is explained", async () => {
  const { page, load } = await sharedTab();
  await load(server);
  for (const [span, words, isShown] of [
    ["1s..3s", /from 1\.01 s to 2\.98 sThe span “1s\.\.3s” is moved to the nearest/, true],
    ["peak..end", /from the peak \(244 ms\) to 3\.82 s$/, true],
    ["3000..1000", /is not shown: it ends before it starts/, false],
    ["1000..1001", /is not shown: this page has stacks at only one moment near it/, false],
    ["0..9999", /is not shown: give two times within the run, as in 0\.\.3816/, false],
    ["soon", /is not shown: give two times/, false],
  ]) {
    await select(page, { span });
    assert.match(await page.locator(".selection-bar").textContent(), words);
    assert.equal(await page.locator("#top .selected").isVisible(), isShown, span);
  }
});

test("a click on the chart moves nothing, so a double click opens the band's function", async () => {
  const { page, load } = await sharedTab({ width: 1280, height: 500 });
  await load(server, "#timeline");
  const band = page.locator("#timeline-sites .plot a").first();
  const href = await band.getAttribute("href");
  const { x, y, width, height } = await band.locator("polygon").boundingBox();
  const point = [x + width / 2, y + height - 5];
  const top = await page.evaluate(() => scrollY);
  await page.mouse.click(...point);
  assert.match(page.url(), /snapshot=/);
  assert.equal(await page.evaluate(() => scrollY), top);
  await load(server, "#timeline");
  await page.mouse.dblclick(...point);
  assert.equal(`#${await page.locator(TARGET).getAttribute("id")}`, href);
  await assertInSight(page, TARGET);
});

test("a burst stands out in the rate of blocks, and a click on it lists who allocated", async () => {
  const { page, load } = await sharedTab();
  await load(server, "#timeline?chart=block-rate");
  await page.locator("#timeline-block-rate .plot").press("Enter");
  assert.match(await page.locator(".picked").textContent(), /^From 1\.91 s to 2 s.*Blocks allocated per second.*?srv::compact/);
  const { sites, caption } = await shownIn(page);
  assert.match(caption, /blocks allocated in the span from 1\.91 s to 2 s$/);
  assert.equal(sites[0].name, "srv::compact");
});

test("a sliver at the start of a run does not set the scale of rates", async () => {
  const { page, load } = await sharedTab();
  const ticks = Array.from({ length: 10 }, (_, i) => `+ 0\nc ${(1000 * (i + 1)).toString(16)}\n`);
  await load(report(support.trace("sliver", { "main;make": [1000, 1000] }, ticks.join(""))));
  // The first block comes after 1 ms, and one more each second.
  assert.match(await page.locator("#timeline-rate .intervals .peak").getAttribute("data-totals"), /=2\.0 KiB$/);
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
  const own = await page.locator(".selected *, .span-controls *").count();
  const restyled = JSON.parse(await browser.stopTracing())
    .traceEvents.filter(({ name }) => name === "UpdateLayoutTree")
    .reduce((sum, { args }) => sum + args.elementCount, 0);
  assert.ok(restyled > 0 && restyled < 3 * own, `${restyled} elements for ${own}`);
});

test("the chart switches between live bytes, allocation rate and RSS where recorded", async () => {
  const { page, load } = await sharedTab();
  await load(server, "#timeline?chart=rss");
  const tabs = ["By call site", "Heap", "Allocation rate", "Rate in blocks", "RSS"];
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
  assert.match(await page.locator(".picked").textContent(), /Allocated per second253\.4 MiBsrv::compact/);
  const allocated = await page
    .locator("#timeline-rate .intervals td:nth-child(4)")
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
