"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { parseDuration } = require("./duration.js");

const VALID = {
  "90s": 90000,
  "1h30m": 5400000,
  "2h5m10s": 7510000,
  "250ms": 250,
  "1m1ms": 60001,
  "1.5d": 129600000,
  " 1h 15m ": 4500000,
  "1.001s": 1001,
  "0.6ms": 1,
  "0s": 0,
};
const INVALID = ["", "10", "5x", "1h30", "-5s", "1.s", "in 5m", "1h,5m"];

for (const [text, expected] of Object.entries(VALID)) {
  test(`reads "${text}"`, () => assert.equal(parseDuration(text), expected));
}
for (const text of INVALID) {
  test(`refuses "${text}"`, () => assert.throws(() => parseDuration(text), RangeError));
}
