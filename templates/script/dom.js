// Finding and making elements. Text only ever becomes a text node, never markup.

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) =>
  /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(selector: string, root?: ParentNode) => HTMLElement | null} */
export const one = (selector, root = document) => root.querySelector(selector);

/** @type {(start: EventTarget | null, selector: string) => HTMLElement | null} */
export const closest = (start, selector) =>
  start instanceof Element ? start.closest(selector) : null;

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(name, className, ...children) {
  const element = document.createElement(name);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {(name: string, attributes: Record<string, string>, ...children: (Node | string)[]) => SVGElement} */
export function makeSvg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

/** @type {(label: string, action: () => void, className?: string) => HTMLButtonElement} */
export function button(label, action, className = "tool") {
  const element = make("button", className, label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** The folds around an element that are closed, innermost first. @param {Element} element */
export function closedFoldsAround(element) {
  const selector = "details:not([open], .pane)";
  const folds = [];
  for (let fold = closest(element, selector); fold; fold = closest(fold.parentNode, selector))
    folds.push(fold);
  return folds;
}
