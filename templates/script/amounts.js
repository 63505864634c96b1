// Figures as people read them, rounded as lib/model/units.c rounds them.

/** @type {Intl.NumberFormat[]} */
const numberFormats = [];

/** @type {(number: number, decimals?: number) => string} */
export function grouped(number, decimals = 0) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  numberFormats[decimals] ??= new Intl.NumberFormat("en-US", {
    ...digits,
    roundingMode: "halfEven",
  });
  return numberFormats[decimals].format(number);
}

/** @type {(number: number, decimals: number) => string} */
const ungrouped = (number, decimals) => grouped(number, decimals).replace(",", "");

/** @type {(count: number, singular: string) => string} */
export const counted = (count, singular) =>
  `${grouped(count)} ${singular}${count === 1 ? "" : "s"}`;

/** @param {number} ratio */
export const percentText = (ratio) =>
  ratio > 0 && ratio < 0.0005 ? "<0.1%" : `${ungrouped(100 * ratio, 1)}%`;

/** @param {number} bytes */
function sizeText(bytes) {
  const UNITS = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  if (bytes < 1023.5) return `${ungrouped(bytes, 0)} B`;
  let [size, unit] = [bytes / 1024, 0];
  for (; size >= 1023.95 && unit + 1 < UNITS.length; unit++) size /= 1024;
  return `${ungrouped(size, unit && size < 9.995 ? 2 : 1)} ${UNITS[unit]}`;
}

/** "46.1 M". @param {number} number */
export function roundedText(number) {
  const PREFIXES = "kMGTPEZY";
  if (number < 99999.5) return grouped(number);
  let [part, prefix] = [number / 1000, 0];
  for (; part >= 999.95 && prefix + 1 < PREFIXES.length; prefix++) part /= 1000;
  return `${ungrouped(part, 1)} ${PREFIXES[prefix]}`;
}

/** @type {(value: number, measure: {unit: string, scale: number}) => string} */
export function amountText(value, { unit, scale }) {
  if (unit === "bytes") return sizeText(value * scale);
  return `${roundedText(value * scale)} ${value === 1 ? unit.replace(/^(block|call)s$/, "$1") : unit}`;
}

/** The 95% margin of a sampled value, or "". @param {{value: number, variance: number}} amount */
export function marginText({ value, variance }) {
  const percent = (196 * Math.sqrt(variance)) / value;
  return variance && value ? `±${ungrouped(percent, percent < 9.95 ? 1 : 0)}%` : "";
}
