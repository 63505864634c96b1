// From the repository's root: tests/node_modules/.bin/eslint -c tests/eslint.config.js templates tests
"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["templates/script/*.js"],
    languageOptions: { sourceType: "module", globals: globals.browser },
    rules: {
      // Names come from profiles, so they must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["tests/**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
  {
    // Their callbacks run in the page.
    files: ["tests/browser/*.js", "tests/bench/page.js"],
    languageOptions: { globals: globals.browser },
  },
];
