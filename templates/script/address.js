// The address is the page's only state: #f-main?metric=total-bytes&search=cache. A control changes
// the address, and each widget draws itself from it, so Back, reload and a pasted link agree.

/**
 * `place` is the id before the "?". The others are metric, tree, chart, zoom, search, snapshot,
 * span, and so on; one that is absent has its default.
 * @typedef {Record<string, string | undefined>} Address
 */

/** @type {Address} */
let shownAddress = {};

/** @type {{keys: string[], draw: (address: Address) => void, drawn?: string}[]} */
const drawers = [];

/** @type {((address: Address, place: HTMLElement) => void)[]} */
const revealers = [];

export const currentAddress = () => shownAddress;

/** @type {(hash: string) => Address} */
export function parseAddress(hash) {
  const [place, parameters] = hash.slice(1).split(/\?(.*)/s);
  return { ...Object.fromEntries(new URLSearchParams(parameters)), place };
}

/** @param {Address} address */
export function formatAddress({ place = "", ...rest }) {
  const parameters = new URLSearchParams();
  for (const key of Object.keys(rest).sort()) if (rest[key]) parameters.set(key, rest[key]);
  const query = String(parameters).replaceAll("%3A", ":");
  return `#${place}${query && "?"}${query}`;
}

/** Equal for two addresses that agree in `keys`. @type {(address: Address, keys: string[]) => string} */
export const valuesOf = (address, keys) => JSON.stringify(keys.map((key) => address[key] || ""));

/** Calls `draw` at the start, and whenever one of `keys` has changed.
 * @type {(keys: string[], draw: (address: Address) => void) => void} */
export function onAddress(keys, draw) {
  drawers.push({ keys, draw });
}

/** For a widget that can hide a place: `reveal` changes the address so that the place shows.
 * @param {(address: Address, place: HTMLElement) => void} reveal */
export function onPlace(reveal) {
  revealers.push(reveal);
}

/** The address, changed as little as makes its place visible. @param {Address} address */
export function revealing(address) {
  const place = document.getElementById(address.place ?? "");
  const revealed = { ...address };
  if (place) for (const reveal of revealers) reveal(revealed, place);
  return revealed;
}

/** @param {Address} address */
export function drawAddress(address) {
  shownAddress = address;
  for (const drawer of drawers) {
    const values = valuesOf(address, drawer.keys);
    if (values !== drawer.drawn) drawer.draw(address);
    drawer.drawn = values;
  }
}

/** Notes what is on the screen already: this is no step of Back, and moves nothing.
 * @param {Address} changes */
export function amendAddress(changes) {
  history.replaceState(history.state, "", formatAddress(Object.assign(shownAddress, changes)));
  drawAddress(shownAddress);
}
