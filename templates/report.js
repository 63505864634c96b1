// The report is complete without this script. It only rearranges what the markup already holds,
// and it never turns text into markup.
"use strict";

(() => {
  // ---- Small tools ----

  /** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
  const all = (selector, root = document) =>
    /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

  /** @type {(selector: string, root?: ParentNode) => HTMLElement | null} */
  const one = (selector, root = document) => root.querySelector(selector);

  /**
   * @template {keyof HTMLElementTagNameMap} Name
   * @param {Name} name
   * @param {string} className
   * @param {...(Node | string)} children
   */
  function make(name, className, ...children) {
    const element = document.createElement(name);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  /** @type {(label: string, action: () => void, className?: string) => HTMLButtonElement} */
  function button(label, action, className = "") {
    const element = make("button", className, label);
    element.type = "button";
    element.addEventListener("click", action);
    return element;
  }

  /** @type {(parent: Element, className: string, label: string, action: () => void) => HTMLInputElement} */
  function addCheckbox(parent, className, label, action) {
    const box = make("input", "");
    box.type = "checkbox";
    box.addEventListener("change", action);
    parent.append(make("label", className, box, ` ${label}`));
    return box;
  }

  /** As the program rounds sizes. @param {number} bytes */
  function size(bytes) {
    if (bytes < 1023.5) return `${bytes} B`;
    const units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let unit = 0;
    while ((bytes /= 1024) >= 1023.95 && unit + 1 < units.length) unit++;
    return `${bytes.toFixed(unit && bytes < 9.995 ? 2 : 1)} ${units[unit]}`;
  }

  /** NaN for a cell without a figure. @param {HTMLElement | undefined} cell */
  const figureOf = (cell) =>
    parseFloat(cell?.dataset.value ?? (cell?.firstChild?.textContent ?? "").replace(/[,<≥ ]/g, ""));

  /** What Escape undoes. @type {(() => void)[]} */
  const resets = [];

  const tooltip = make("div", "tooltip");
  tooltip.hidden = true;
  one("main")?.append(tooltip);

  /** @type {(x: number, y: number, ...content: Node[]) => void} */
  function showTooltip(x, y, ...content) {
    tooltip.replaceChildren(...content);
    tooltip.hidden = false;
    const { width, height } = tooltip.getBoundingClientRect();
    const left = x + width + 24 > innerWidth ? x - width - 14 : x + 14;
    tooltip.style.left = `${Math.max(4, left)}px`;
    tooltip.style.top = `${Math.max(4, Math.min(y + 14, innerHeight - height - 8))}px`;
  }

  function hideTooltip() {
    tooltip.hidden = true;
  }

  // ---- Tabs, and the switch of metric ----

  /** @type {{bar: HTMLElement, keys: string[], show: (key: string) => void}[]} */
  const switches = [];

  /** Switches all parts that have `key`, and keeps `anchor` where it is on the screen.
   * @type {(key: string, anchor?: Element | null) => void} */
  function choose(key, anchor) {
    const top = anchor?.getBoundingClientRect().top ?? 0;
    for (const { keys, show } of switches) if (keys.includes(key)) show(key);
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  /** @type {(keys: string[], labels: string[], display: (index: number) => void) => HTMLElement} */
  function makeTabs(keys, labels, display) {
    const bar = make("div", "tabs");
    const buttons = keys.map((key, i) => button(labels[i], () => choose(key, bar)));
    /** @param {number} index */
    const press = (index) =>
      buttons.forEach((tab, i) => tab.setAttribute("aria-pressed", String(i === index)));
    bar.append(...buttons);
    press(0);
    switches.push({
      bar,
      keys,
      show(key) {
        press(keys.indexOf(key));
        display(keys.indexOf(key));
      },
    });
    return bar;
  }

  /** @param {HTMLElement} group */
  function setUpPanes(group) {
    const panes = all(":scope > .pane", group);
    /** @param {number} index */
    const display = (index) =>
      panes.forEach((pane, i) => {
        pane.hidden = i !== index;
        pane.toggleAttribute("open", i === index);
        if (i === index) all(".flame:not(.zoomable)", pane).forEach(setUpFlame);
      });
    const labels = panes.map((pane) => one("summary", pane)?.textContent ?? "");
    const keys = panes.map((pane) => pane.dataset.key ?? "");
    if (panes.length > 1) group.prepend(makeTabs(keys, labels, display));
    display(0);
  }

  function chooseNextMetric() {
    const metrics = switches.find(({ bar }) => bar.closest("#top, #flame, #tree, #blame"));
    if (!metrics) return;
    const current = all("button", metrics.bar).findIndex((tab) => tab.ariaPressed === "true");
    const inView = all("section").find((section) => section.getBoundingClientRect().bottom > 60);
    choose(metrics.keys[(current + 1) % metrics.keys.length], inView);
  }

  // ---- Sorting ----

  /**
   * @typedef {(item: HTMLElement, column: number) => HTMLElement | undefined} CellOf
   * @param {HTMLElement} table
   * @param {HTMLElement[]} items rows, or groups of rows, in their first order
   * @param {CellOf} cellOf
   * @returns {(column: number, descending: boolean) => void}
   */
  function makeSortable(table, items, cellOf) {
    const headings = all("thead tr > *", table);
    /** @param {number} column */
    const holdsFigures = (column) => headings[column].matches(".n, [data-key]");
    const collator = new Intl.Collator("en", { numeric: true });

    /** @type {(column: number, descending: boolean) => void} */
    function sort(column, descending) {
      const sign = descending ? -1 : 1;
      const keyed = items.map((item) => {
        const cell = cellOf(item, column);
        return { item, figure: figureOf(cell) || 0, text: cell?.textContent ?? "" };
      });
      keyed.sort(
        holdsFigures(column)
          ? (a, b) => sign * (a.figure - b.figure)
          : (a, b) => sign * collator.compare(a.text, b.text),
      );
      const parent = items[0].parentElement;
      const foot = parent && one(":scope > tfoot", parent);
      for (const { item } of keyed) parent?.insertBefore(item, foot);
      for (const heading of headings) heading.removeAttribute("aria-sort");
      headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
    }

    headings.forEach((heading, column) => {
      if (!heading.textContent) return;
      const toggle = () =>
        sort(column, heading.ariaSort ? heading.ariaSort === "ascending" : holdsFigures(column));
      heading.replaceChildren(button(heading.textContent, toggle));
    });
    return sort;
  }

  /** @type {CellOf} */
  const cellOfRow = (row, column) => /** @type {HTMLElement} */ (row.children[column]);

  /** @param {HTMLElement} table */
  function setUpBlame(table) {
    const headings = all("thead th", table);
    const tools = make("p", "tools");
    let current = 1;
    const ownOnly = addCheckbox(tools, "", "Sort by what each allocates itself", () =>
      sort(current, true),
    );
    const sort = makeSortable(table, all("tbody", table), (entry, column) => {
      const row = one(ownOnly.checked && column ? ".self" : ".function", entry);
      return row ? cellOfRow(row, column) : undefined;
    });
    table.before(tools);

    const metrics = switches.find(({ bar }) => bar.closest("#top"));
    if (!metrics) return;
    const labels = all("button", metrics.bar).map((tab) => tab.textContent ?? "");
    const tabs = makeTabs(metrics.keys, labels, (index) => {
      const column = headings.findIndex((heading) => heading.dataset.key === metrics.keys[index]);
      if (column < 0 || column === current) return;
      current = column;
      table.dataset.column = headings[column].classList[0].slice(1);
      sort(column, true);
    });
    tools.before(tabs);
    table.classList.add("one-metric");
    addCheckbox(tools, "all-metrics", "All metrics side by side", () =>
      table.classList.toggle("one-metric"),
    );
  }

  // ---- The charts: hover values, and picking a snapshot ----

  /** @param {HTMLElement} section */
  function setUpTimeline(section) {
    const sites = one(".listed-sites", section);
    const titles = all(".snapshots th", section).map((heading) => heading.textContent ?? "");
    const snapshots = all(".snapshots tbody tr", section);
    const picked = make("div", "picked");
    picked.hidden = true;
    picked.setAttribute("role", "status");
    sites?.before(picked);
    resets.push(() => (picked.hidden = true));

    /** @param {HTMLElement} snapshot */
    const heading = (snapshot) =>
      `Snapshot ${snapshot.children[0].textContent}, after ${snapshot.children[1].textContent}`;

    /** @type {(snapshot: HTMLElement, mostSites: number) => HTMLElement} */
    function values(snapshot, mostSites) {
      const list = make("div", "values");
      titles.forEach((title, column) => {
        const bytes = figureOf(cellOfRow(snapshot, column));
        if (title.endsWith(" (B)") && (bytes || title.startsWith("Heap")))
          list.append(make("span", "", title.slice(0, -4)), make("span", "strong", size(bytes)));
      });
      if (!mostSites || !snapshot.dataset.sites) return list;
      const amounts = snapshot.dataset.sites.split(" ").map(Number);
      let rest = amounts.pop() ?? 0;
      const ranked = amounts
        .map((bytes, band) => ({ bytes, band }))
        .sort((a, b) => b.bytes - a.bytes);
      ranked.forEach(({ bytes, band }, rank) => {
        const name = sites?.children[band].cloneNode(true).childNodes ?? [];
        if (rank >= mostSites) rest += bytes;
        else if (bytes) list.append(make("span", "", ...name), make("span", "", size(bytes)));
      });
      if (rest) list.append(make("span", "faint", "(other sites)"), make("span", "", size(rest)));
      return list;
    }

    /** @param {HTMLElement} snapshot */
    function pick(snapshot) {
      const number = figureOf(cellOfRow(snapshot, 0));
      picked.replaceChildren(
        make(
          "p",
          "tools",
          make("b", "", heading(snapshot)),
          button("Close", () => (picked.hidden = true), "tool"),
        ),
        values(snapshot, Infinity),
        snapshot.dataset.sites
          ? make("p", "", make("code", "command", `${sites?.dataset.command} ${number}`))
          : make("p", "remark", "The profiler recorded no stacks for this snapshot."),
      );
      picked.hidden = false;
    }

    for (const plot of all(".plot", section)) {
      const bySite = plot.closest(".by-site") !== null;
      const stops = snapshots.filter((snapshot) => !bySite || snapshot.dataset.sites);
      if (stops.length)
        setUpPlot(plot, stops, pick, (snapshot) => [
          make("div", "strong", heading(snapshot)),
          values(snapshot, bySite ? 8 : 0),
        ]);
    }
  }

  /**
   * @param {HTMLElement} plot
   * @param {HTMLElement[]} stops the snapshots that the cursor can rest on
   * @param {(snapshot: HTMLElement) => void} pick
   * @param {(snapshot: HTMLElement) => Node[]} describe
   */
  function setUpPlot(plot, stops, pick, describe) {
    const places = stops.map((snapshot) => Number(snapshot.dataset.x) / 1e4);
    const cursor = make("div", "cursor");
    let current = Math.max(
      0,
      stops.findIndex((snapshot) => snapshot.matches(".peak")),
    );
    cursor.hidden = true;
    plot.append(cursor);
    plot.tabIndex = 0;
    plot.setAttribute("role", "group");
    plot.setAttribute(
      "aria-label",
      "Chart. Arrow keys step through snapshots, and Enter picks one.",
    );
    for (const title of all("title", plot)) {
      if (title.parentElement?.matches("a")) title.parentElement.ariaLabel = title.textContent;
      title.remove();
    }

    /** @type {(index: number, y: number) => void} */
    function rest(index, y) {
      const { left, width } = plot.getBoundingClientRect();
      current = Math.max(0, Math.min(index, stops.length - 1));
      cursor.hidden = false;
      cursor.style.left = `${100 * places[current]}%`;
      showTooltip(left + width * places[current], y, ...describe(stops[current]));
    }

    /** @param {MouseEvent} event */
    function follow(event) {
      const { left, width } = plot.getBoundingClientRect();
      const gaps = places.map((place) => Math.abs(left + width * place - event.clientX));
      rest(
        gaps.reduce((best, gap, i) => (gap < gaps[best] ? i : best), 0),
        event.clientY,
      );
    }

    function leave() {
      cursor.hidden = true;
      hideTooltip();
    }

    plot.addEventListener("pointermove", follow);
    plot.addEventListener("pointerleave", leave);
    plot.addEventListener("blur", leave);
    plot.addEventListener("click", (event) => {
      // A band is also a link; the keyboard, a double click and the legend still follow it.
      if (event.detail !== 1 || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      follow(event);
      pick(stops[current]);
    });
    plot.addEventListener("keydown", (event) => {
      const moves = {
        ArrowLeft: current - 1,
        ArrowRight: current + 1,
        Home: 0,
        End: Infinity,
        Enter: current,
      };
      if (event.target !== plot || !(event.key in moves)) return;
      event.preventDefault();
      rest(moves[/** @type {keyof moves} */ (event.key)], plot.getBoundingClientRect().top + 20);
      if (event.key === "Enter") pick(stops[current]);
    });
  }

  // ---- The flame graph ----

  /**
   * @typedef {object} Box
   * @property {HTMLElement} element
   * @property {Element} title
   * @property {Element} frame
   * @property {number} start in percent of the whole, as is `width`
   * @property {number} width
   * @property {number} row
   * @property {string} name
   * @property {string} figures
   * @property {Box | undefined} parent
   * @property {Box[]} children
   */

  /** @type {Box[]} */
  const allBoxes = [];

  /** The markup has each box before those that it calls. @param {HTMLElement} flame */
  function readBoxes(flame) {
    /** @type {Box[]} */
    const path = [];
    return all(".drawing > *", flame).map((element) => {
      const [title, frame] = element.children;
      const caption = title.textContent ?? "";
      const split = caption.lastIndexOf(" · ");
      const [start, width, row] = ["x", "width", "y"].map((name) =>
        parseFloat(frame.getAttribute(name) ?? ""),
      );
      while (path.length && path[path.length - 1].row >= row) path.pop();
      const name = caption.slice(0, split);
      /** @type {Box} */
      const box = {
        element,
        title,
        frame,
        start,
        width,
        row,
        name,
        figures: caption.slice(split + 3),
        parent: path.at(-1),
        children: [],
      };
      box.parent?.children.push(box);
      path.push(box);

      element.setAttribute("role", "button");
      element.setAttribute("tabindex", box.parent ? "-1" : "0");
      return box;
    });
  }

  /** Fits a box's name to its width on this screen. @type {(box: Box, pixels: number) => void} */
  function fitLabel(box, pixels) {
    const room = Math.floor((pixels - 6) / 6.6);
    let text = box.frame.querySelector("text");
    if (room < 4) {
      text?.remove();
      return;
    }
    if (!text) {
      const fill = box.frame.children[0].getAttribute("fill") ?? "";
      const [red, green, blue] = [1, 3, 5].map((at) => parseInt(fill.slice(at, at + 2), 16));
      text = document.createElementNS("http://www.w3.org/2000/svg", "text");
      text.setAttribute("x", "5");
      text.setAttribute("y", "14.7");
      text.setAttribute("fill", 0.3 * red + 0.59 * green + 0.11 * blue < 100 ? "#fff" : "#0b0f14");
      box.frame.append(text);
    }
    let { name } = box;
    while (name.length > room && /^\w*::/.test(name)) name = name.replace(/^\w*::/, "");
    const tail = room < 14 ? 0 : Math.floor((room * 2) / 3);
    text.textContent =
      name.length <= room
        ? name
        : `${name.slice(0, room - 1 - tail)}…${name.slice(name.length - tail)}`;
  }

  /** @param {HTMLElement} flame */
  function setUpFlame(flame) {
    const boxes = readBoxes(flame);
    const boxOf = new Map(boxes.map((box) => [box.element, box]));
    const status = make("p", "tools");
    let zoomed = boxes[0];
    for (const box of boxes) allBoxes.push(box);
    dimUnmatchedBoxes();
    flame.classList.add("zoomable");
    flame.after(status);

    function tellZoom() {
      if (!zoomed.parent) {
        status.replaceChildren(make("span", "faint", "Click a box to zoom in."));
        return;
      }
      const href = zoomed.element.getAttribute("href");
      const name = make(href ? "a" : "span", "strong", zoomed.name);
      if (href) name.setAttribute("href", href);
      status.replaceChildren(
        button("Zoom out", () => zoom(boxes[0]), "tool"),
        name,
        zoomed.figures,
      );
    }

    /** @param {Box} target */
    function zoom(target) {
      if (!target.width) return;
      const pixels = Math.min(innerWidth, 1280) * 0.92;
      const outer = new Set();
      const inner = new Set([target]);
      for (let box = target.parent; box; box = box.parent) outer.add(box);
      for (const box of boxes) {
        if (box.parent && inner.has(box.parent)) inner.add(box);
        const width = outer.has(box) ? 100 : (100 * box.width) / target.width;
        box.element.classList.toggle("outer", outer.has(box));
        box.element.classList.toggle("outside", !outer.has(box) && !inner.has(box));
        box.frame.setAttribute(
          "x",
          `${outer.has(box) ? 0 : (100 * (box.start - target.start)) / target.width}%`,
        );
        box.frame.setAttribute("width", `${width}%`);
        if (outer.has(box) || inner.has(box)) fitLabel(box, (pixels * width) / 100);
      }
      zoomed = target;
      tellZoom();
    }

    /** @param {Event} event */
    const boxAt = (event) =>
      event.target instanceof Element
        ? boxOf.get(/** @type {HTMLElement} */ (event.target.closest(".drawing > *")))
        : undefined;

    /** @type {(box: Box | undefined, x: number, y: number) => void} */
    function describe(box, x, y) {
      if (box) showTooltip(x, y, make("div", "strong", box.name), make("div", "", box.figures));
      else hideTooltip();
    }

    // The title names a box for screen readers. Under the pointer it would be a second tooltip.
    flame.addEventListener("pointerover", (event) => boxAt(event)?.title.remove());
    flame.addEventListener("pointerout", (event) => {
      const box = boxAt(event);
      box?.element.prepend(box.title);
    });
    flame.addEventListener("pointermove", (event) =>
      describe(boxAt(event), event.clientX, event.clientY),
    );
    flame.addEventListener("pointerleave", hideTooltip);
    flame.addEventListener("focusout", hideTooltip);
    flame.addEventListener("click", (event) => {
      const box = boxAt(event);
      if (!box || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      zoom(box);
    });
    flame.addEventListener("keydown", (event) => {
      const box = boxAt(event);
      if (!box) return;
      const visible = boxes.filter(({ element }) => !element.classList.contains("outside"));
      const row = visible.filter((other) => other.row === box.row);
      const moves = {
        ArrowUp: box.parent,
        ArrowDown: visible.find((other) => other.parent === box),
        ArrowLeft: row[row.indexOf(box) - 1],
        ArrowRight: row[row.indexOf(box) + 1],
        Enter: box,
        " ": box,
      };
      if (!(event.key in moves)) return;
      event.preventDefault();
      const next = moves[/** @type {keyof moves} */ (event.key)] ?? box;
      if (event.key === "Enter" || event.key === " ") zoom(box);
      next.element.focus();
      const { left, bottom } = next.frame.getBoundingClientRect();
      describe(next, left, bottom);
    });
    resets.push(() => zoom(boxes[0]));
    zoom(boxes[0]);
  }

  // ---- Search ----

  const searchField = make("input", "");
  const searchCount = make("output", "");

  const query = () => searchField.value.trim().toLowerCase();

  /** @param {string | null | undefined} text */
  const matches = (text) => (text ?? "").toLowerCase().includes(query());

  function dimUnmatchedBoxes() {
    for (const box of allBoxes) box.element.classList.toggle("unmatched", !matches(box.name));
  }

  function search() {
    const entries = all(".blame tbody");
    for (const entry of entries) entry.hidden = !matches(one("th", entry)?.textContent);
    for (const row of all(".sortable tbody tr:has(.name)"))
      row.hidden = !all(".name, .where, .aside", row).some((cell) => matches(cell.textContent));
    dimUnmatchedBoxes();
    for (const context of all(".context")) {
      const isMatch = query() !== "" && matches(one(".frames", context)?.textContent);
      context.classList.toggle("matched", isMatch);
      for (
        let fold = context.closest(".branches");
        isMatch && fold;
        fold = fold.parentElement?.closest(".branches") ?? null
      )
        fold.setAttribute("open", "");
    }
    const count = entries.filter((entry) => !entry.hidden).length;
    searchCount.value = query() && entries.length ? `${count} of ${entries.length}` : "";
  }

  function clearSearch() {
    if (!searchField.value) return;
    searchField.value = "";
    search();
  }

  function setUpSearch() {
    if (!one(".blame, .sortable .name, .flame, .tree")) return;
    searchField.type = "search";
    searchField.placeholder = "Search  /";
    searchField.ariaLabel = "Search for a function or a file";
    searchField.addEventListener("input", search);
    searchField.addEventListener("keydown", (event) => {
      const first = one(".blame tbody:not([hidden]) th a");
      if (event.key === "Enter" && searchField.value) first?.click();
    });
    one("nav > div")?.append(make("div", "search", searchCount, searchField));
    resets.push(clearSearch);
  }

  // ---- Finding one's way ----

  /** Undoes whatever hides the target of a link. @param {string} hash */
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target || target.checkVisibility?.()) return;
    if (target.hidden) clearSearch();
    const pane = /** @type {HTMLElement | null} */ (target.closest(".pane"));
    if (pane) choose(pane.dataset.key ?? "");
    for (
      let fold = target.closest("details");
      fold;
      fold = fold.parentElement?.closest("details") ?? null
    )
      fold.open = true;
    target.scrollIntoView();
  }

  function markCurrentSection() {
    const current = all("section").findLast((section) => section.getBoundingClientRect().top < 140);
    for (const link of all("nav a"))
      link.ariaCurrent = link.getAttribute("href") === `#${current?.id}` ? "location" : null;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      hideTooltip();
      for (const reset of resets) reset();
    } else if (event.target === searchField) {
      return;
    } else if (event.key === "/" && searchField.isConnected) {
      event.preventDefault();
      searchField.select();
      searchField.focus();
    } else if (event.key === "m") {
      chooseNextMetric();
    }
  }

  /** @param {HTMLElement} tree */
  function setUpTree(tree) {
    const folds = all(".branches .branches", tree);
    /** @param {boolean} open */
    const setAll = (open) => () => folds.forEach((fold) => fold.toggleAttribute("open", open));
    if (folds.length)
      tree.before(
        make(
          "p",
          "tools",
          button("Expand all", setAll(true), "tool"),
          button("Collapse all", setAll(false), "tool"),
        ),
      );
  }

  all(".panes").forEach(setUpPanes);
  all("#timeline").forEach(setUpTimeline);
  all(".tree").forEach(setUpTree);
  all(".blame").forEach(setUpBlame);
  for (const table of all(".sortable")) makeSortable(table, all("tbody tr", table), cellOfRow);
  setUpSearch();
  reveal(location.hash);
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", ({ target }) => {
    // No event tells of a click on a link to where the page already is.
    if (target instanceof HTMLAnchorElement && target.hash === location.hash) reveal(target.hash);
  });
  addEventListener("scroll", markCurrentSection, { passive: true });
  addEventListener("keydown", onKey);
})();
