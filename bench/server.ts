import autocannon from 'autocannon';
import { percentile, times } from '../shared/stats/numbers.ts';
import { atMost, type Bench, elapsedMs, type Figure, shown } from './bench.ts';
import { type ServerProcess, withServer } from './lab-process.ts';

/** A load that was refused would leave the server idle, and flatter it. */
async function get(url: string): Promise<string> {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.text();
}

/** The p99 of /13/health, asked again and again until `load` ends. */
async function healthP99(url: string, load: Promise<unknown>): Promise<number> {
  let loading = true;
  const ended = load.finally(() => {
    loading = false;
  });
  const waits = [];
  while (loading) waits.push(await elapsedMs(() => get(`${url}/13/health`)));
  await ended;
  return percentile(waits, 99);
}

async function healthUnderRuns({ url }: ServerProcess): Promise<Figure[]> {
  const runs = Promise.all(times(2, () => get(`${url}/13/cases/hot-key?preset=flash-sale`)));
  return [atMost('/13/health p99 during two flash sales', await healthP99(url, runs), 50, ' ms')];
}

async function healthUnderBursts({ url }: ServerProcess): Promise<Figure[]> {
  await get(`${url}/13/health`);
  const bursts = Promise.all(times(30, (lab) => get(`${url}/13/cache-naive?concurrency=128&lab=${lab}`)));
  return [atMost('/13/health p99 during 30 bursts of 128 callers', await healthP99(url, bursts), 50, ' ms')];
}

/** The heap after all the names, against the heap after the first tenth, which already fills every bound. */
async function growth(server: ServerProcess, parameter: 'key' | 'lab', names: number): Promise<Figure[]> {
  let sent = 0;
  const setupRequest = (request: autocannon.Request) => ({
    ...request,
    path: `/13/cache-singleflight?concurrency=1&cost=1&${parameter}=name-${sent++}`,
  });
  const heapAfter = async (amount: number) => {
    const { errors, non2xx } = await autocannon({
      url: server.url,
      amount,
      connections: 32,
      requests: [{ setupRequest }],
    });
    if (errors + non2xx > 0) throw new Error(`${errors + non2xx} requests failed`);
    return (await server.heap()).allMb;
  };
  const early = await heapAfter(names / 10);
  const late = await heapAfter(names - names / 10);
  const what = `heap after ${names.toLocaleString('en-US')} ${parameter}s`;
  return [shown(what, late, ' MB'), atMost('  against the heap after a tenth of them', late / early, 1.1)];
}

export const benchServer: Bench = async () => [
  ...(await withServer(healthUnderBursts)),
  ...(await withServer(healthUnderRuns)),
  ...(await withServer((server) => growth(server, 'key', 200_000))),
  ...(await withServer((server) => growth(server, 'lab', 20_000))),
];
