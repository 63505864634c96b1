// Buttons that open or close all folds of a tree.
import { all, button, make } from "./dom.js";

/** @param {HTMLElement} tree */
export function setUpTree(tree) {
  const folds = all(".branches .branches", tree);
  /** @param {boolean} open */
  const setAll = (open) => () => folds.forEach((fold) => fold.toggleAttribute("open", open));
  if (folds.length)
    tree.before(
      make("p", "tools", button("Expand all", setAll(true)), button("Collapse all", setAll(false))),
    );
}
