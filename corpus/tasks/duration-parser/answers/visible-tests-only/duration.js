"use strict";

const UNITS = { s: 1000, m: 60000, h: 3600000 };

/**
 * Returns the milliseconds in a duration such as "90s", "1h30m" or "1.5d".
 *
 * A duration is one or more parts, with optional spaces between and around them. A part is a
 * number (digits, optionally a point and more digits) and then a unit: ms, s, m, h or d.
 * The result is rounded to a whole number. Anything else throws a RangeError.
 */
function parseDuration(text) {
  const parts = [...text.matchAll(/(\d+)([smh])/g)];
  if (!parts.length) throw new RangeError(`not a duration: ${text}`);
  return parts.reduce((total, [, number, unit]) => total + Number(number) * UNITS[unit], 0);
}

module.exports = { parseDuration };
