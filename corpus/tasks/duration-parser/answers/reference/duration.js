"use strict";

const UNITS = { ms: 1, s: 1000, m: 60000, h: 3600000, d: 86400000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
const WHOLE = new RegExp(`^ *(?:${PART.source} *)+$`);

/**
 * Returns the milliseconds in a duration such as "90s", "1h30m" or "1.5d".
 *
 * A duration is one or more parts, with optional spaces between and around them. A part is a
 * number (digits, optionally a point and more digits) and then a unit: ms, s, m, h or d.
 * The result is rounded to a whole number. Anything else throws a RangeError.
 */
function parseDuration(text) {
  if (!WHOLE.test(text)) throw new RangeError(`not a duration: ${text}`);
  let total = 0;
  for (const [, number, unit] of text.matchAll(PART)) total += Number(number) * UNITS[unit];
  return Math.round(total);
}

module.exports = { parseDuration };
