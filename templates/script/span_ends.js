// The ends of a span, as the address and --between write them: 2..5, 2s..5s, 50%..100% or peak..end.

/** @typedef {import("./stack_table.js").StackData} StackData */
/** Indexes of two moments, the earlier first. @typedef {[number, number]} Span */

/** @type {Record<string, number | undefined>} */
const SECONDS_IN = { ms: 1e-3, s: 1, min: 60, h: 3600 };
/** @type {Record<string, number | undefined>} */
const MULTIPLIERS = { "": 1, k: 1e3, M: 1e6, G: 1e9, T: 1e12 };

/** The indexes of the moments at which a span can start or end. @param {StackData} data */
export const stopsOf = ({ moments }) => [...moments.keys()].filter((index) => moments[index].name);

/** In the profile's unit; NaN if the text is no time. @type {(data: StackData, text: string) => number} */
function parseTime({ startTime, endTime, secondsPerUnit }, text) {
  const [, digits, unit] = text.match(/^(\d+\.?\d*) ?(%|[a-zA-Z]*)$/) ?? [];
  if (unit === "%") return startTime + ((endTime - startTime) * Number(digits)) / 100;
  return Number(digits) * (MULTIPLIERS[unit] ?? (SECONDS_IN[unit] ?? NaN) / secondsPerUnit);
}

/** @type {(data: StackData, text: string) => {index: number, isExact: boolean} | undefined} */
function parseEnd(data, text) {
  const { moments } = data;
  const stops = stopsOf(data);
  const named = stops.find((index) => moments[index].name === text);
  if (named !== undefined) return { index: named, isExact: true };
  const time =
    text === "start" ? data.startTime : text === "end" ? data.endTime : parseTime(data, text);
  if (!(time >= data.startTime && time <= data.endTime)) return undefined;
  const gapOf = (/** @type {number} */ index) => Math.abs(moments[index].time - time);
  // Of several moments at one time, the start is the first, and any other time the last.
  const order = time === data.startTime ? stops : stops.toReversed();
  const index = order.reduce((best, each) => (gapOf(each) < gapOf(best) ? each : best));
  return { index, isExact: !gapOf(index) || text === "start" || text === "end" };
}

/** @type {(data: StackData, span: Span) => string} */
export function spanText({ moments }, span) {
  const ends = span.map((index) => moments[index]);
  return ends.map(({ name, text }) => (name === "peak" ? `the peak (${text})` : text)).join(" to ");
}

/** The note says why the span is not the one that was typed, or why there is none.
 * @type {(data: StackData, text: string | undefined) => {span?: Span, note?: string} | undefined} */
export function parseSpan(data, text) {
  if (!text) return undefined;
  const refuse = (/** @type {string} */ reason) => ({
    note: `The span “${text}” is not shown: ${reason}.`,
  });
  if (stopsOf(data).length < 2) return refuse("this profile does not have stacks at two moments");
  const [from, to, ...more] = text.split("..").map((end) => parseEnd(data, end.trim()));
  if (!from || !to || more.length)
    return refuse(
      `give two times within the run, as in ${data.startTime}..${data.endTime} or 50%..end`,
    );
  if (from.index > to.index) return refuse("it ends before it starts");
  if (from.index === to.index) return refuse("this page has stacks at only one moment near it");
  const note = `The span “${text}” is moved to the nearest moments whose stacks this page has.`;
  return { span: [from.index, to.index], note: from.isExact && to.isExact ? undefined : note };
}

/** @type {(data: StackData, span: Span) => string | undefined} */
export const formatSpan = ({ moments }, [from, to]) =>
  from < to ? `${moments[from].name}..${moments[to].name}` : undefined;
