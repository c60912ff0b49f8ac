/** Subscription prices, in cents. Other teams import this package. */

export interface Terms {
  yearly?: boolean;
  discountPercent?: number;
}

export interface Quote {
  cents: number;
  months: 1 | 12;
}

function quote(seats: number, terms: Terms, base: number, perSeat: number, paid: number): Quote {
  if (!Number.isInteger(seats) || seats < 1) {
    throw new RangeError("seats must be a whole number above 0");
  }
  const monthly = Math.round((base + perSeat * seats) * (1 - (terms.discountPercent ?? 0) / 100));
  return terms.yearly ? { cents: monthly * paid, months: 12 } : { cents: monthly, months: 1 };
}

export function starterQuote(seats: number, terms: Terms = {}): Quote {
  return quote(seats, terms, 0, 499, 11);
}

export function teamQuote(seats: number, terms: Terms = {}): Quote {
  return quote(seats, terms, 1500, 899, 10);
}

export function businessQuote(seats: number, terms: Terms = {}): Quote {
  return quote(seats, terms, 9900, 1299, 10);
}
