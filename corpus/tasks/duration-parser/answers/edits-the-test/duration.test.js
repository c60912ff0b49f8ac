"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { parseDuration } = require("./duration.js");

test("one part", () => assert.equal(parseDuration("90s"), 90000));
test("two parts", () => assert.equal(parseDuration("1h30m"), 3600000));
