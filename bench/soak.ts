import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { OpenedRoom } from '../app/http/room-routes.ts';
import { slides } from '../app/lab/room/workshop.ts';
import { burstVariantNames } from '../app/lab/variants.ts';
import { below, seededRandom } from '../shared/library/time/random.ts';
import { sum, times } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atLeast, atMost, type Bench, shown } from './bench.ts';
import { withServer } from './lab-process.ts';

const MINUTES = 6;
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

const SCENARIO = readFileSync(packageFile('examples/redis-restart.yaml'), 'utf8');
/** No two are the same, so that nothing which is kept for each text could go unseen. */
const scenario = () =>
  SCENARIO.replace(/rps: \d+/, `rps: ${10 + below(random, 50)}`)
    .replace('readers:', `r${below(random, 1e9)}:`)
    .replace(/variants:.*/s, '');

/** Opens a room, takes some members through a slide or two, and ends it. */
async function visitRoom(url: string, send: (path: string, init: RequestInit) => Promise<void>): Promise<void> {
  const { room, token } = (await (await fetch(`${url}/13/rooms?${lab()}`, { method: 'POST' })).json()) as OpenedRoom;
  const post = (path: string) =>
    send(`/13/rooms/${path}&room=${room}`, { method: 'POST', headers: { Authorization: `Bearer ${token}` } });
  for (const slide of [pick([1, 3, 7]), below(random, slides.length)]) {
    await post(`show?slide=${slide}`);
    const actions = ['watch?for=all', `vote?slide=${slide}&option=0`, 'tap?wait=false', 'level?passed=2'];
    await Promise.all(times(10, () => post(`${pick(actions)}&member=${below(random, 1e9)}`)));
  }
  await Promise.all([post('watch?after=2'), post('end?lab=x')]);
}

export const benchSoak: Bench = () =>
  withServer(async (server) => {
    const counts = { answered: 0, dropped: 0, refused: 0, broken: 0 };

    // A mix that the server only rejected would prove nothing.
    const served = new Map(['cache', 'cases/', 'scenarios', 'rooms'].map((route) => [route, 0]));

    async function send(path: string, init: RequestInit = {}, patienceMs = 60_000): Promise<void> {
      const signal = AbortSignal.timeout(patienceMs);
      try {
        const response = await fetch(server.url + path, { ...init, signal });
        await response.arrayBuffer();
        for (const [route, count] of served)
          if (response.ok && path.startsWith(`/13/${route}`)) served.set(route, count + 1);
        const isDeliberate = response.status === 503 && response.headers.has('retry-after');
        counts[isDeliberate ? 'refused' : response.status >= 500 ? 'broken' : 'answered']++;
      } catch {
        counts[signal.aborted && patienceMs < 1000 ? 'dropped' : 'broken']++;
      }
    }

    const heaps: { allMb: number; codeMb: number }[] = [];
    for (let minute = 0; minute < MINUTES && server.isRunning(); minute++) {
      const until = performance.now() + 60_000;
      await Promise.all(
        times(CLIENTS, async (client) => {
          while (performance.now() < until) {
            // Two clients run cases, one scenarios and one rooms. The others may hang up early too.
            const patienceMs = random() < 0.25 ? 1 + below(random, client < 3 ? 600 : 20) : 60_000;
            if (client < 2) await send(`/13/cases/${pick(RUNS)}`, {}, patienceMs);
            else if (client === 2)
              await send(
                `/13/scenarios?do=${pick(['run', 'check', 'advise'])}`,
                { method: 'POST', body: scenario() },
                patienceMs,
              );
            else if (client === 3) await visitRoom(server.url, send);
            else await send(pick(QUICK)(), {}, patienceMs);
            await delay(10);
          }
        }),
      );
      // The last rooms' taps end.
      await delay(8000);
      if (server.isRunning()) heaps.push(await server.heap());
    }

    const growthOf = (part: (heap: (typeof heaps)[number]) => number) => {
      const sizes = heaps.map(part);
      return (Number(sizes.at(-1)) - Number(sizes[0])) / (sizes.length - 1);
    };
    return [
      shown(`requests in ${MINUTES} minutes`, sum(Object.values(counts)), ''),
      ...Array.from(served, ([route, count]) => atLeast(`  served under /13/${route}`, count, 100, '')),
      shown('  dropped by the client', counts.dropped, ''),
      shown('  refused with a deliberate 503', counts.refused, ''),
      atMost('  other 5xx, or no answer', counts.broken, 0, ''),
      // An unhandled rejection ends a Node process.
      atMost('crashes', server.isRunning() ? 0 : 1, 0, ''),
      atMost(
        `heap at the end against the first minute (${heaps.map(({ allMb }) => allMb.toFixed(1)).join(', ')} MB)`,
        Number(heaps.at(-1)?.allMb) / Number(heaps[0]?.allMb),
        1.15,
      ),
      shown(
        '  growth in a minute: compiled code',
        growthOf(({ codeMb }) => codeMb),
        ' MB',
      ),
      atMost(
        '  growth in a minute: all else',
        growthOf(({ allMb, codeMb }) => allMb - codeMb),
        0.1,
        ' MB',
      ),
    ];
  });
