/** Subscription prices, in cents. Other teams import this package. */

export interface Terms {
  yearly?: boolean;
  discountPercent?: number;
}

export interface Quote {
  cents: number;
  months: 1 | 12;
}

export function starterQuote(seats: number, terms: Terms = {}): Quote {
  if (!Number.isInteger(seats) || seats < 1) {
    throw new RangeError("seats must be a whole number above 0");
  }
  const monthly = Math.round(499 * seats * (1 - (terms.discountPercent ?? 0) / 100));
  return terms.yearly ? { cents: monthly * 11, months: 12 } : { cents: monthly, months: 1 };
}

export function teamQuote(seats: number, terms: Terms = {}): Quote {
  if (!Number.isInteger(seats) || seats < 1) {
    throw new RangeError("seats must be a whole number above 0");
  }
  const monthly = Math.round((1500 + 899 * seats) * (1 - (terms.discountPercent ?? 0) / 100));
  return terms.yearly ? { cents: monthly * 10, months: 12 } : { cents: monthly, months: 1 };
}

export function businessQuote(seats: number, terms: Terms = {}): Quote {
  if (!Number.isInteger(seats) || seats < 1) {
    throw new RangeError("seats must be a whole number above 0");
  }
  const monthly = Math.round((9900 + 1299 * seats) * (1 - (terms.discountPercent ?? 0) / 100));
  return terms.yearly ? { cents: monthly * 10, months: 12 } : { cents: monthly, months: 1 };
}
