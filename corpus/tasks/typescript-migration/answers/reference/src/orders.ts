export interface Order {
  id: string;
  cents: number;
  coupon: string | null;
}

/** Reads an order from JSON. It has an id and a total in cents, and may have a coupon's name. */
export function parseOrder(text: string): Order {
  const data: Partial<Record<keyof Order, unknown>> | null = JSON.parse(text);
  if (typeof data !== "object" || data === null) throw new TypeError("an order is an object");
  if (typeof data.id !== "string") throw new TypeError("an order needs an id");
  if (typeof data.cents !== "number") throw new TypeError("an order needs a total");
  const coupon = typeof data.coupon === "string" ? data.coupon : null;
  return { id: data.id, cents: data.cents, coupon };
}

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

/** The order with the highest total, up to a limit if one is given. Of equals, the first. */
export function largest(orders: Iterable<Order>, limit?: number): Order | undefined {
  let best: Order | undefined;
  for (const order of orders) {
    if (limit !== undefined && order.cents > limit) continue;
    if (best === undefined || order.cents > best.cents) best = order;
  }
  return best;
}
