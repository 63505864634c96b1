// The menu of what can be done with a function or a library.
import { currentAddress } from "./address.js";
import { percentText } from "./amounts.js";
import { button, closest, make, one } from "./dom.js";
import { follow } from "./navigation.js";
import { selectedBy } from "./selected_views.js";
import { filtersOf } from "./selection.js";
import { libraryTotals } from "./stack_blame.js";
import { stackData, stackTable } from "./stack_table.js";

/** @typedef {import("./stack_table.js").StackTable} StackTable */
/** @typedef {import("./stack_table.js").HeldFunction} HeldFunction */
/** @typedef {keyof import("./stack_sums.js").Filters} FilterKey */

/** @type {Record<FilterKey, [label: string, effect: string]>} */
const FILTER_ACTIONS = {
  focus: ["Focus", "Count only the stacks that it is in."],
  ignore: ["Leave out", "Count only the stacks that it is not in."],
  hide: ["Hide", "Give what it allocates to its callers."],
  "alloc-fn": ["Fold", "Treat it as an allocator, with all that it calls."],
};

/** `fill` gets a maker of the buttons that apply a filter.
 * @type {(opener: HTMLElement, title: string, fill: (action: (key: FilterKey, name: string) => HTMLElement) => HTMLElement[]) => void} */
function openMenu(opener, title, fill) {
  const menu = make("dialog", "filter-menu");

  /** A new focus replaces the last one, and the other filters add up.
   * @type {(key: FilterKey, name: string) => HTMLElement} */
  function action(key, name) {
    const element = button(FILTER_ACTIONS[key][0], () => {
      const names = key === "focus" ? [] : filtersOf(currentAddress())[key];
      // The change replaces the opener, so the reader's place is its section, or its entry.
      const place = closest(opener, key === "focus" ? ".blame tbody, section" : "section")?.id;
      menu.close();
      follow({
        [key]: [...new Set([...names, name])].join("\n"),
        zoom: undefined,
        search: undefined,
        place,
      });
    });
    element.ariaLabel = `${FILTER_ACTIONS[key][0]}: ${name}`;
    return element;
  }

  menu.ariaLabel = title;
  menu.append(make("div", "", make("p", "strong", title), ...fill(action)));
  menu.addEventListener("close", () => menu.remove());
  menu.addEventListener("click", ({ target }) => target === menu && menu.close());
  // The page's shortcuts rest while the menu is open: Escape only closes it.
  menu.addEventListener("keydown", (event) => event.stopPropagation());
  one("main")?.append(menu);
  menu.showModal();
  const [anchor, own] = [opener, menu].map((element) => element.getBoundingClientRect());
  menu.style.left = `${Math.max(4, Math.min(anchor.left, innerWidth - own.width - 20))}px`;
  menu.style.top = `${Math.max(4, Math.min(anchor.bottom + 4, innerHeight - own.height - 8))}px`;
}

/** @type {(action: (key: FilterKey, name: string) => HTMLElement, name: string, share: string) => HTMLElement} */
const libraryRow = (action, name, share) =>
  make(
    "p",
    "library",
    make("span", "", name, make("span", "times", share)),
    action("focus", name),
    action("ignore", name),
    action("hide", name),
  );

/** @type {(opener: HTMLElement, table: StackTable, held: HeldFunction) => void} */
function openFunctionMenu(opener, table, held) {
  const name = table.subjects[held.subject];
  const frames = table.frames.filter(
    ({ owner, library }) => library && table.functions[owner] === held,
  );
  const libraries = new Set(frames.map(({ library }) => table.subjects[library]));
  const keys = /** @type {FilterKey[]} */ (Object.keys(FILTER_ACTIONS));
  openMenu(opener, name || held.name, (action) => [
    ...(name
      ? keys.map((key) =>
          make("p", "action", action(key, name), make("span", "faint", FILTER_ACTIONS[key][1])),
        )
      : [make("p", "faint", "This is no function that a filter can name.")]),
    ...[...libraries].map((library) => libraryRow(action, library, "")),
  ]);
}

/** @type {(name: string, find: (table: StackTable) => HeldFunction | undefined) => HTMLElement} */
export function menuButton(name, find) {
  const element = button(
    "",
    () => {
      const data = stackData();
      const held = data && find(stackTable(data));
      if (held) openFunctionMenu(element, stackTable(data), held);
    },
    "filter-opener",
  );
  element.ariaLabel = `Focus, leave out, hide or fold ${name}`;
  element.ariaHasPopup = "dialog";
  element.title = "Focus, leave out, hide or fold";
  return element;
}

/** For a function that the page has a link to. @type {(name: string, anchor: string) => HTMLElement} */
export const menuButtonFor = (name, anchor) =>
  menuButton(name, ({ functions }) => functions.find((held) => held.anchor === anchor));

/** Lists the libraries of the current selection. @param {import("./stack_table.js").StackData} data */
export function librariesButton(data) {
  const element = button("Libraries…", () => {
    const { sums } = selectedBy(data, currentAddress());
    const libraries = libraryTotals(sums);
    openMenu(element, "Libraries, and the share of the stacks that each is in", (action) =>
      libraries.length
        ? libraries.map(({ name, value }) =>
            libraryRow(action, name, percentText(value / sums.total.value)),
          )
        : [make("p", "faint", "No stack of this selection is known to pass through a library.")],
    );
  });
  element.ariaHasPopup = "dialog";
  return element;
}
