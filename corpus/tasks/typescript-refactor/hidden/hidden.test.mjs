import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const OPTIONS = "--ignoreConfig --strict --target es2022 --module nodenext --removeComments";
const OUTPUT = "--rootDir . --outDir built caller.mts";
const compiled = spawnSync(process.env.RUBRIC_TSC, `${OPTIONS} ${OUTPUT}`.split(" "));
const load = () => import("./built/src/plans.js");

// The base, the price of a seat, and the months that a year costs.
const PRICES = {
  starterQuote: [0, 499, 11],
  teamQuote: [1500, 899, 10],
  businessQuote: [9900, 1299, 10],
};

test("it compiles, with the exported types as they were", () => {
  assert.equal(compiled.status, 0, String(compiled.stdout));
});

for (const [name, [base, perSeat, paid]] of Object.entries(PRICES)) {
  test(`${name} has its prices`, async () => {
    const quote = (await load())[name];
    for (const seats of [1, 3, 250]) {
      const full = base + perSeat * seats;
      assert.deepEqual(quote(seats), { cents: full, months: 1 });
      for (const discountPercent of [0, 15, 33, 100]) {
        const cents = Math.round(full * (1 - discountPercent / 100));
        assert.deepEqual(quote(seats, { discountPercent, yearly: false }), { cents, months: 1 });
        const year = { cents: cents * paid, months: 12 };
        assert.deepEqual(quote(seats, { discountPercent, yearly: true }), year);
      }
    }
  });

  test(`${name} checks the seats`, async () => {
    const quote = (await load())[name];
    for (const seats of [0, -2, 1.5, Number.NaN]) {
      assert.throws(() => quote(seats), new RangeError("seats must be a whole number above 0"));
    }
  });
}

test("the logic is written once", () => {
  const code = readFileSync("built/src/plans.js", "utf8");
  for (const piece of ["RangeError(", "isInteger(", "Math.round("]) {
    assert.ok(code.split(piece).length <= 2, `${piece} is repeated`);
  }
});
