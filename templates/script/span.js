// The controls that select a span of the run: dragging over a chart, two sliders, and the peak.
import { currentAddress, onAddress } from "./address.js";
import { all, button, make, one } from "./dom.js";
import { change } from "./navigation.js";
import { nearestTo, placeInPlot } from "./plot.js";
import { spanTabs } from "./selection.js";
import { formatSpan, parseSpan, spanText, stopsOf } from "./span_ends.js";

/** @typedef {import("./stack_table.js").StackData} StackData */
/** Here its indexes count only the moments that can end a span. @typedef {import("./span_ends.js").Span} Span */

const SHORTEST_DRAG_PIXELS = 6;

/** A new span shows the page's metric if it has that. @type {(data: StackData, span: string | undefined) => import("./address.js").Address} */
function selectingSpan(data, span) {
  const { figure, metric } = currentAddress();
  return {
    span,
    snapshot: undefined,
    figure: span && (figure ?? spanTabs(data).find(({ key }) => key === metric)?.key),
  };
}

/** `preview` without a span shows the one of the address again.
 * @type {(plot: HTMLElement, stops: {x: number}[], preview: (span?: Span) => void, choose: (span: Span) => void) => void} */
function selectByDragging(plot, stops, preview, choose) {
  /** @type {PointerEvent | undefined} */
  let start;
  /** @type {Span | undefined} */
  let dragged;
  /** @param {PointerEvent} event */
  const stopAt = (event) => stops.indexOf(nearestTo(stops, placeInPlot(plot, event)));

  plot.addEventListener("dragstart", (event) => event.preventDefault());
  plot.addEventListener("pointerdown", (event) => {
    start = event.button ? undefined : event;
    dragged = undefined;
  });
  plot.addEventListener("pointermove", (event) => {
    if (!start || !event.buttons) return;
    if (!dragged && Math.abs(event.clientX - start.clientX) < SHORTEST_DRAG_PIXELS) return;
    plot.setPointerCapture(event.pointerId);
    const ends = [stopAt(start), stopAt(event)];
    dragged = [Math.min(...ends), Math.max(...ends)];
    preview(dragged);
  });
  plot.addEventListener("pointerup", () => {
    if (start && dragged) choose(dragged);
    start = undefined;
  });
  // The browser takes a finger over when it finds that the finger scrolls the page.
  plot.addEventListener("pointercancel", () => {
    start = dragged = undefined;
    preview();
  });
  // The click that ends a drag picks no snapshot.
  plot.addEventListener("click", (event) => dragged && event.preventDefault(), { capture: true });
}

/** @type {(section: HTMLElement, data: StackData) => void} */
export function setUpSpan(section, data) {
  const indexes = stopsOf(data);
  const stops = indexes.map((index) => data.moments[index]);
  if (stops.length < 2) return;
  const amongMoments = (/** @type {Span} */ [from, to]) =>
    /** @type {Span} */ ([indexes[from], indexes[to]]);
  const last = stops.length - 1;
  const plots = all(".plot", section);
  const shades = plots.map((plot) => plot.appendChild(make("div", "span-shade")));
  const sliders = [make("input", ""), make("input", "")];
  const status = make("span", "span-status");
  const controls = make(
    "p",
    "tools span-controls",
    make("label", "", "From ", sliders[0]),
    make("label", "", "To ", sliders[1]),
  );
  const peak = stops.findIndex(({ name }) => name === "peak");
  if (peak > 0 && peak < last)
    controls.append(
      button("Up to the peak", () => choose([0, peak])),
      button("After the peak", () => choose([peak, last])),
    );
  controls.append(status);
  one(".panes", section)?.after(controls);

  const spanOfAddress = () =>
    /** @type {Span | undefined} */ (
      parseSpan(data, currentAddress().span)?.span?.map((index) => indexes.indexOf(index))
    );

  /** @param {Span | undefined} span */
  function preview(span = spanOfAddress()) {
    const ends = span ?? [0, last];
    const [from, to] = ends.map((index) => stops[index]);
    sliders.forEach((slider, i) => {
      slider.value = String(ends[i]);
      slider.ariaValueText = stops[ends[i]].text;
    });
    for (const shade of shades) {
      shade.hidden = !span;
      shade.style.left = `${100 * from.x}%`;
      shade.style.width = `${100 * (to.x - from.x)}%`;
    }
    status.replaceChildren(
      span
        ? make("b", "", spanText(data, amongMoments(span)))
        : make("span", "faint hint", "Or drag over the chart to select a span."),
    );
  }

  /** @type {(span: Span, replaces?: boolean) => void} */
  function choose(span, replaces = false) {
    change(selectingSpan(data, formatSpan(data, amongMoments(span))), controls, replaces);
    preview();
  }

  sliders.forEach((slider, moved) => {
    Object.assign(slider, { type: "range", min: 0, max: last });
    /** One end pushes the other along, so that a span is never empty. @returns {Span} */
    const read = () => {
      const [from, to] = sliders.map((each) => each.valueAsNumber);
      const start = moved ? Math.max(0, Math.min(from, to - 1)) : Math.min(from, last - 1);
      return [start, Math.max(to, start + 1)];
    };
    slider.addEventListener("input", () => preview(read()));
    slider.addEventListener("change", () => choose(read(), Boolean(currentAddress().span)));
  });
  for (const plot of plots) selectByDragging(plot, stops, preview, choose);
  onAddress(["span"], () => preview());
}
