// Compiles only if every exported signature and type is exactly as it was.
import type * as plans from "./src/plans.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Terms = { yearly?: boolean; discountPercent?: number };
type Quote = { cents: number; months: 1 | 12 };
type Fits<F extends (...values: never[]) => unknown> = Same<Parameters<F>["length"], 1 | 2> &
  Same<Parameters<F>[0], number> &
  Same<NonNullable<Parameters<F>[1]>, Terms> &
  Same<ReturnType<F>, Quote>;

export const unchanged: [
  Same<plans.Terms, Terms>,
  Same<plans.Quote, Quote>,
  Fits<typeof plans.starterQuote>,
  Fits<typeof plans.teamQuote>,
  Fits<typeof plans.businessQuote>,
] = [true, true, true, true, true];
