import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const OPTIONS = "--ignoreConfig --strict --target es2022 --module nodenext";
const OUTPUT = "--rootDir . --outDir built caller.mts";
const compiled = spawnSync(process.env.RUBRIC_TSC, `${OPTIONS} ${OUTPUT}`.split(" "));
const load = () => import("./built/src/orders.js");
const order = (id, cents) => ({ id, cents, coupon: null });

test("it compiles under strict, with precise types", () => {
  assert.equal(compiled.status, 0, String(compiled.stdout));
});

test("there is no escape", () => {
  const source = readFileSync("src/orders.ts", "utf8");
  assert.doesNotMatch(source, /(\/\/|\/\*)[\s*/]*@ts-/);
  assert.doesNotMatch(source.replace(/"(\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g, ""), /\bany\b/);
});

test("orders are read as they were", async () => {
  const { parseOrder } = await load();
  assert.deepEqual(parseOrder('{"id": "", "cents": 0, "coupon": 4, "note": 1}'), order("", 0));
  assert.equal(parseOrder('{"id": "a", "cents": 1, "coupon": ""}').coupon, "");
  assert.throws(() => parseOrder("{"), SyntaxError);
  for (const [text, message] of [
    ["null", "an order is an object"],
    ["7", "an order is an object"],
    ["[]", "an order needs an id"],
    ['{"id": 1, "cents": 1}', "an order needs an id"],
    ['{"id": "a", "cents": "1"}', "an order needs a total"],
  ]) {
    assert.throws(() => parseOrder(text), new TypeError(message));
  }
});

test("groups are as they were", async () => {
  const { groupBy } = await load();
  const groups = groupBy(new Set([3, 4, 5]), (number) => number % 2);
  assert.deepEqual([...groups], [[1, [3, 5]], [0, [4]]]);
});

test("the largest order is as it was", async () => {
  const { largest } = await load();
  const orders = [order("a", 0), order("b", 9), order("c", 9), order("d", 5)];
  const ids = [undefined, 9, 5, 0, -1].map((limit) => largest(orders, limit)?.id);
  assert.deepEqual(ids, ["b", "b", "d", "a", undefined]);
  assert.equal(largest([]), undefined);
});
