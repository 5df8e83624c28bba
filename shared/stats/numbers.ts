export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : sum(values) / values.length;
}

/** The nearest-rank percentile, or 0 for an empty list. */
export function percentile(values: readonly number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil((percent * sorted.length) / 100) - 1)] ?? 0;
}

export function round(value: number, decimals = 1): number {
  const scale = 10 ** decimals;
  return Math.round(value * scale) / scale;
}

/** `part` as a fraction of `whole`, or 0 if `whole` is 0. */
export function share(part: number, whole: number): number {
  return whole === 0 ? 0 : round(part / whole, 4);
}

/** A fraction for a metric: null if `whole` is 0, and precise enough to show a single failure in a run. */
export function rate(part: number, whole: number): number | null {
  return whole === 0 ? null : round(part / whole, 8);
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  const made = [];
  for (let index = 0; index < count; index++) made.push(make(index));
  return made;
}
