import autocannon from 'autocannon';
import { percentile } from '../shared/stats/numbers.ts';
import { atLeast, type Bench, shown } from './bench.ts';
import { withServer } from './lab-process.ts';

const PATH = '/13/cache-singleflight?key=k&concurrency=1&cost=1';
const ROUNDS = 5;

async function perSecond(url: string): Promise<number> {
  const { requests, duration, errors, non2xx } = await autocannon({ url: url + PATH, connections: 32, duration: 2 });
  if (errors + non2xx > 0) throw new Error(`${errors + non2xx} requests failed`);
  return requests.total / duration;
}

/** The two take turns, so that a busy moment of the machine falls on both. */
function ratioTo(labUrl: string, yardstick: string[]): Promise<number> {
  return withServer(
    async (bare) => {
      const ratios = [];
      for (let round = 0; round <= ROUNDS; round++)
        ratios.push((await perSecond(labUrl)) / (await perSecond(bare.url)));
      return percentile(ratios.slice(1), 50);
    },
    ['bench/bare-express.js', ...yardstick],
  );
}

export const benchHttp: Bench = () =>
  withServer(
    async ({ url }) => {
      await fetch(url + PATH);
      const reply = await (await fetch(url + PATH)).text();
      const [bare, tuned] = [await ratioTo(url, [reply]), await ratioTo(url, [reply, 'tuned'])];
      return [
        shown('a warm /13/cache-singleflight, logging on', await perSecond(url), ' a second'),
        atLeast('  against a bare Express route with the same reply', bare, 0.75),
        shown("  against that route with the lab's request classes", tuned, '×'),
      ];
    },
    ['bin/stampede.js', 'serve', '--port', '0', '--ttl', '1h'],
  );
