// The controls that make a selection, and the bar that says what is selected and takes it back.
import { onAddress } from "./address.js";
import { all, button, closest, make, one } from "./dom.js";
import { librariesButton, menuButtonFor } from "./filter_menu.js";
import { change, placeOf } from "./navigation.js";
import { FILTER_KEYS, FILTER_WORDS, SELECTING_KEYS, filtersOf, measureOf } from "./selection.js";
import { parseSpan, spanText } from "./span_ends.js";

/** @typedef {import("./address.js").Address} Address */
/** @typedef {import("./stack_table.js").StackData} StackData */

/** @type {(label: string, changes: Address) => HTMLElement} */
function chip(label, changes) {
  const element = button(label, () => change(changes), "chip");
  element.ariaLabel = `Remove: ${label}`;
  return element;
}

/** @type {(data: StackData, address: Address) => HTMLElement[]} */
function chipsFor(data, address) {
  const { span, note } = parseSpan(data, address.span) ?? {};
  const measure = measureOf(data, address);
  const filters = filtersOf(address);
  const chips = [];
  if (span) chips.push(chip(`from ${spanText(data, span)}`, { span: undefined }));
  if (note) chips.push(span ? make("span", "", note) : chip(note, { span: undefined }));
  if (measure.kind === "moment") chips.push(chip(measure.phrase, { snapshot: undefined }));
  for (const key of FILTER_KEYS)
    for (const name of filters[key]) {
      const others = filters[key].filter((other) => other !== name);
      chips.push(chip(`${FILTER_WORDS[key]} ${name}`, { [key]: others.join("\n") }));
    }
  return chips;
}

/** @param {StackData} data */
function setUpSelectionBar(data) {
  const links = Object.entries({ top: "Top sites", flame: "Flame graph", blame: "Blame" }).map(
    ([id, label]) => Object.assign(make("a", "", label), { href: `#${id}` }),
  );
  const lead = make("span", "", links[0], ", ", links[1], " and ", links[2], ":");
  const bar = make("div", "selection-bar");
  const clear = button("Clear", () =>
    change(Object.fromEntries(SELECTING_KEYS.map((key) => [key, undefined]))),
  );
  bar.role = "status";
  one("main")?.append(bar);
  onAddress(SELECTING_KEYS, (address) => {
    const chips = chipsFor(data, address);
    bar.hidden = !chips.length;
    bar.replaceChildren(lead, ...chips, chips.length > 1 ? clear : "");
  });
}

/** @param {HTMLElement} section */
function flipOption(section) {
  const lead = one("header p", section);
  const usualLead = lead?.textContent ?? "";
  const box = Object.assign(make("input", ""), { type: "checkbox" });
  const label = make("label", "", box, " Sites on top");
  box.addEventListener("change", () =>
    change({ flip: box.checked ? "1" : undefined, zoom: undefined }, label),
  );
  onAddress(["flip"], ({ flip }) => {
    box.checked = Boolean(flip);
    lead?.replaceChildren(
      flip ? "Each box is called by those under it, and is as wide as its share." : usualLead,
    );
  });
  return label;
}

/** @param {StackData} data */
export function setUpSelectionControls(data) {
  setUpSelectionBar(data);
  // Under --by file or --by thread, for example, a row is nothing that a filter could name.
  const hasSubjects = data.subjects.length > 1;
  for (const section of all("#top, #flame, #blame")) {
    const tools = make("div", "selection-tools", section.id === "flame" ? flipOption(section) : "");
    if (data.libraries) tools.append(librariesButton(data));
    one("header", section)?.append(tools);
  }
  for (const link of hasSubjects
    ? all("#top td.name > a.fn:not(.faint), .blame th > a.fn:not(.faint)")
    : [])
    link.after(
      menuButtonFor(
        closest(link, "[data-name]")?.dataset.name ?? link.textContent ?? "",
        placeOf(link),
      ),
    );
}
