import { setTimeout as delay } from 'node:timers/promises';
import { burstVariantNames } from '../app/lab/variants.ts';
import { below, seededRandom } from '../shared/library/time/random.ts';
import { sum, times } from '../shared/stats/numbers.ts';
import { atMost, type Bench, shown } from './bench.ts';
import { withServer } from './lab-process.ts';

const MINUTES = 5;
const CLIENTS = 24;

const random = seededRandom(1, 'soak');
const pick = <T>(choices: readonly T[]) => choices[below(random, choices.length)] as T;
const lab = () => `lab=${below(random, 40)}`;
const burst = () =>
  `/13/cache-${pick(burstVariantNames)}?key=${below(random, 20)}&concurrency=${pick([1, 16, 128])}&cost=${1 + below(random, 5)}&${lab()}`;

const QUICK = [
  burst,
  burst,
  burst,
  () => `${burst()}&detail=callers`,
  () => `/13/cache-singleflight?concurrency=10000&${lab()}`,
  () => `/13/${pick(['reset-lab', 'cache/state', 'diagnostics/summary', 'health', 'openapi.json', 'cases'])}?${lab()}`,
  () =>
    pick([
      '//',
      '/%zz',
      '/13/cache-naive?cost=x',
      '/13/cache-lock?key=%E0%A4%A',
      '/13/cache-naive?__proto__=1',
      '/13/cases/hot-key?ttl=1',
    ]),
];
const RUNS = [
  'hot-key?variant=naive,xfetch',
  'spike',
  'write-policy?variant=leased',
  'hot-key?clock=live&duration=1s&variant=naive',
  'replicas?clock=live&replicas=2&cost=50&variant=distributed-lock',
];

export const run: Bench = () =>
  withServer(async (server) => {
    const counts = { answered: 0, dropped: 0, refused: 0, broken: 0 };

    async function send(path: string, patienceMs: number): Promise<void> {
      const signal = AbortSignal.timeout(patienceMs);
      try {
        const response = await fetch(server.url + path, { signal });
        await response.arrayBuffer();
        const isDeliberate = response.status === 503 && response.headers.has('retry-after');
        counts[isDeliberate ? 'refused' : response.status >= 500 ? 'broken' : 'answered']++;
      } catch {
        counts[signal.aborted && patienceMs < 1000 ? 'dropped' : 'broken']++;
      }
    }

    const heaps = [];
    for (let minute = 0; minute < MINUTES && server.isRunning(); minute++) {
      const until = performance.now() + 60_000;
      await Promise.all(
        times(CLIENTS, async (client) => {
          while (performance.now() < until) {
            // Three clients run cases. Any client may hang up early.
            const isRun = client < 3;
            const patienceMs = random() < 0.25 ? 1 + below(random, isRun ? 600 : 20) : 60_000;
            await send(isRun ? `/13/cases/${pick(RUNS)}` : pick(QUICK)(), patienceMs);
            await delay(10);
          }
        }),
      );
      await delay(1000);
      if (server.isRunning()) heaps.push(await server.heapMb());
    }

    return [
      shown(`requests in ${MINUTES} minutes`, sum(Object.values(counts)), ''),
      shown('  dropped by the client', counts.dropped, ''),
      shown('  refused with a deliberate 503', counts.refused, ''),
      atMost('  other 5xx, or no answer', counts.broken, 0, ''),
      // An unhandled rejection ends a Node process.
      atMost('crashes', server.isRunning() ? 0 : 1, 0, ''),
      atMost(
        `heap at the end against the first minute (${heaps.map((mb) => mb.toFixed(1)).join(', ')} MB)`,
        Number(heaps.at(-1)) / Number(heaps[0]),
        1.15,
      ),
    ];
  });
