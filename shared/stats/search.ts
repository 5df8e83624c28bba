/** Binary search: the first index at which `holds` turns true, or `length` if it never does. */
export function binarySearch(length: number, holds: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;

/** Finds the result with the least error, which must fall and then rise over the range. A tie goes to the lower end. */
export function goldenSectionSearch<T extends { error: number }>(
  low: number,
  high: number,
  steps: number,
  at: (point: number) => T,
): T {
  let width = high - low;
  let [lower, upper] = [at(high - GOLDEN_SHARE * width), at(low + GOLDEN_SHARE * width)];
  for (let [step, from] = [0, low]; step < steps; step++) {
    const isLower = lower.error <= upper.error;
    if (!isLower) from += (1 - GOLDEN_SHARE) * width;
    width *= GOLDEN_SHARE;
    [lower, upper] = isLower
      ? [at(from + (1 - GOLDEN_SHARE) * width), lower]
      : [upper, at(from + GOLDEN_SHARE * width)];
  }
  return lower.error <= upper.error ? lower : upper;
}
