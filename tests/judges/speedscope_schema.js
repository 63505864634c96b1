#!/usr/bin/env node
// Checks files against the JSON schema in the npm package speedscope.
//
//   speedscope_schema.js FILE...
//
// Exit codes: 0 all are valid; 1 one is not.
"use strict";
const fs = require("fs");
const Ajv = require("ajv");
const schema = require("speedscope/dist/release/file-format-schema.json");

const validate = new Ajv({ strict: false }).compile(schema);
for (const file of process.argv.slice(2)) {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));
  if (validate(JSON.parse(text))) continue;
  console.error(`${file}: ${JSON.stringify(validate.errors)}`);
  process.exitCode = 1;
}
