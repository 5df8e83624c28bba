import { atMost, type Bench, type Figure } from './bench.ts';
import { measureRun } from './measure-run.ts';

async function millions(variant: string): Promise<Figure> {
  const { peakMb, metrics } = await measureRun('spike', { preset: 'millions', variant });
  if (metrics.requests !== 2_300_000) throw new Error(`Only ${metrics.requests} requests were simulated`);
  return atMost(`spike of 2,300,000 requests, ${variant}: peak memory`, peakMb, 500, ' MB');
}

async function evictionGrowth(variant: string): Promise<Figure[]> {
  // Nearly every request misses at either capacity, so both do the same number of evictions.
  const ms = async (requests: number, capacity: number) => {
    const params = { variant, requests: String(requests), capacity: String(capacity), keys: '500000', skew: '0' };
    return (await measureRun('eviction', params)).ms;
  };
  const [short, long, large] = [await ms(200_000, 200), await ms(2_000_000, 200), await ms(2_000_000, 40_000)];
  return [
    atMost(`eviction, ${variant}: ten times the trace`, long / short, 12),
    // 40,000 is the square of 200, so its logarithm is twice as large.
    atMost('  200 times the capacity', large / long, 2),
  ];
}

export const benchScale: Bench = async () => {
  // Half a gigabyte each, because one command runs the two side by side.
  const figures = [await millions('spread'), await millions('synchronized')];
  for (const variant of ['lru', 'lfu', 'fifo', 'random', 'sieve', 'optimal'])
    figures.push(...(await evictionGrowth(variant)));
  return figures;
};
