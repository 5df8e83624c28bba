import { setTimeout as delay } from 'node:timers/promises';
import { percentile, times } from '../../shared/stats/numbers.ts';
import { elapsedMs } from '../bench.ts';
import { libraries } from './libraries.ts';

// One library in a process of its own, so that no other has shaped the optimiser's view of this code.

const ROUNDS = 5;
const HITS = 300_000;
const CALLERS = 100_000;
/** Some libraries take quadratic time over a herd. */
const PATIENCE_MS = 5000;

const make = libraries[process.argv[2] as string] as (typeof libraries)[string];
const load = () => delay(1, { price: 1 });

async function medianMs(round: () => Promise<unknown>): Promise<number> {
  const results = [await elapsedMs(round)];
  while (results.length < ROUNDS && (results[0] as number) < PATIENCE_MS) results.push(await elapsedMs(round));
  return percentile(results, 50);
}

const warm = make(load);
await warm('k');
const hitsMs = await medianMs(async () => {
  for (let hit = 0; hit < HITS; hit++) await warm('k');
});

const herdMs = await medianMs(() => {
  const cold = make(load);
  return Promise.all(times(CALLERS, () => cold('k')));
});

console.log(JSON.stringify({ millionHits: HITS / hitsMs / 1000, herdMs }));
process.exit();
