import { below, type Random } from '../library/time/random.ts';
import { binarySearch } from '../stats/search.ts';

const SLICES = 4096;

/** The nth most popular key has weight 1 / n^skew, so a skew of 0 is uniform. */
const weightOf = (id: number, skew: number) => (id + 1) ** -skew;

/** The running totals of `count` keys' weights. */
export function cumulativeWeights(count: number, skew: number): Float64Array {
  let total = 0;
  return new Float64Array(count).map((_, id) => (total += weightOf(id, skew)));
}

/** Draws ids from 0 to `count` − 1, by their weights. */
export function popularity(count: number, skew: number, random: Random): () => number {
  if (skew === 0) return () => below(random, count);
  const cumulative = cumulativeWeights(count, skew);
  const total = cumulative[count - 1] as number;
  // The total weight is cut into equal slices. Interpolating between the ids at which they start gives a close first guess.
  const starts = new Float64Array(SLICES + 1).map((_, slice) => {
    const start = (slice / SLICES) * total;
    const id = binarySearch(count - 1, (each) => (cumulative[each] as number) > start);
    return id + (start - (cumulative[id - 1] ?? 0)) / weightOf(id, skew);
  });
  return () => {
    const draw = random();
    const slice = Math.floor(draw * SLICES);
    const from = starts[slice] as number;
    let id = Math.min(count - 1, Math.floor(from + (draw * SLICES - slice) * ((starts[slice + 1] as number) - from)));
    while (id > 0 && (cumulative[id - 1] as number) > draw * total) id--;
    while (id < count - 1 && (cumulative[id] as number) <= draw * total) id++;
    return id;
  };
}
