// Compiles only if the types are precise enough to be of use.
import { groupBy, largest, parseOrder } from "./src/orders.js";

const order = parseOrder("{}");
const id: string = order.id;
const cents: number = order.cents;
const coupon: string | null = order.coupon;
const lengths: Map<number, string[]> = groupBy(["a"], (word) => word.length);
const best: number | undefined = largest([order])?.cents;
export const used = [id, cents, coupon, lengths, best, largest([order], 5)];

// @ts-expect-error
parseOrder(3);
// @ts-expect-error
order.coupon.length;
// @ts-expect-error
order.total;
// @ts-expect-error
groupBy(["a"], (count: number) => count);
// @ts-expect-error
largest([order]).cents;
// @ts-expect-error
largest(["a"]);
// @ts-expect-error
largest([order], "5");
