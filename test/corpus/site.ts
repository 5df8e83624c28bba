import { below, type Random, uniform } from '../../shared/library/time/random.ts';
import { sum } from '../../shared/stats/numbers.ts';

/** Seeded choices. Sizes are drawn on a logarithmic scale, so small systems are as common as big ones. */
export class Dice {
  constructor(readonly random: Random) {}

  size = (least: number, most: number) => Math.round(Math.exp(uniform(this.random, Math.log(least), Math.log(most))));
  between = (least: number, most: number) => uniform(this.random, least, most);
  oneOf = <T>(...choices: T[]) => choices[below(this.random, choices.length)] as T;
  chance = (share: number) => this.random() < share;
}

export interface Page {
  /** A star stands for the key's number. */
  path: string;
  costMs: number;
  /** The calls a second that it makes in calm times. */
  calmCalls: number;
  /** The keys of its traffic in a scenario, but for the cost and the timeout. */
  traffic: Record<string, unknown>;
}

/** A web site, and the server that writes its log. */
export interface Site {
  seconds: number;
  server: 'nginx' | 'application' | 'cdn';
  /** Replicas, or locations of a CDN. */
  nodes: number;
  logsNodes: boolean;
  pages: Record<string, Page>;
  cache: Record<string, unknown>;
  events: object[];
  /** Each URL of the catalogue has a tracking id, which the cache ignores. */
  hasClickIds?: boolean;
  /** A page with 40 images is opened every so often. */
  gallery?: { everyMs: number; ttlMs: number };
}

export const ms = (time: number) => `${Math.round(time)}ms`;

export function catalogue(
  dice: Dice,
  { rps = dice.size(30, 120), keys = dice.size(200, 5000), ttlS = dice.size(30, 600) } = {},
): Page {
  const traffic = { rps, keys, skew: dice.oneOf(0, 0.6, 0.8, 1), ttl: `${ttlS}s` };
  return { path: '/products/*', costMs: dice.size(5, 40), calmCalls: Math.min(rps, keys / ttlS), traffic };
}

export function uncached(path: string, rps: number, costMs: number): Page {
  return { path, costMs, calmCalls: rps, traffic: { rps, cacheable: false, keys: path.includes('*') ? 5000 : 1 } };
}

/** One page whose every expiry gathers a herd of 10 to 150, unless something prevents that. */
export function hotPage(dice: Dice): Page {
  const rps = dice.size(20, 120);
  const costMs = Math.min(2500, (1000 * dice.size(10, 150)) / rps);
  return {
    path: dice.oneOf('/', '/api/bestsellers', '/products/featured'),
    costMs,
    calmCalls: 0.05,
    traffic: { rps, ttl: `${dice.size(10, 80)}s` },
  };
}

/** A catalogue behind a cache, mostly with some pages that are never cached, and a few 404s. */
export function ordinarySite(dice: Dice): Site {
  const server = dice.oneOf('nginx', 'application', 'application');
  const icon = { path: '/icons/*', costMs: 2, calmCalls: 1, traffic: { rps: 1, keys: 3, absent: true } };
  return {
    seconds: dice.size(90, 150),
    server,
    nodes: server === 'nginx' ? 1 : dice.size(1, 8),
    logsNodes: server === 'application' && dice.chance(0.5),
    pages: {
      products: catalogue(dice),
      ...(dice.chance(0.8) && { orders: uncached('/orders/*', dice.size(2, 20), dice.size(3, 80)) }),
      ...(dice.chance(0.5) && { me: uncached('/api/me', dice.size(2, 30), dice.size(3, 200)) }),
      ...(dice.chance(0.5) && { icon }),
    },
    cache: {},
    events: [],
  };
}

/** The site as a scenario, with an origin that is 10 to 50% busy in calm times. */
export function scenarioOf({ seconds, server, nodes, pages, cache, events }: Site, dice: Dice) {
  const busy = sum(Object.values(pages).map(({ calmCalls, costMs }) => (calmCalls * costMs) / 1000));
  const capacity = Math.ceil(busy / dice.between(0.1, 0.5)) + dice.size(1, 8);
  const timeout = `${dice.oneOf(3, 5, 10)}s`;
  const costVaries = dice.chance(0.5);
  const trafficOf = ({ costMs, traffic }: Page) => ({
    cost: costVaries ? { p50: ms(costMs), p99: ms(costMs * dice.between(1.5, 5)) } : ms(costMs),
    timeout,
    ...traffic,
  });
  return {
    duration: `${seconds}s`,
    traffic: Object.fromEntries(Object.entries(pages).map(([name, page]) => [name, trafficOf(page)])),
    // A proxy that gives up does not store the answer.
    app: { replicas: server === 'cdn' ? 1 : nodes, ...(server !== 'application' && { timeout }) },
    ...(server === 'cdn' ? { edge_cache: { locations: nodes, ...cache } } : { shared_cache: cache }),
    origin: dice.oneOf(
      { cores: capacity, pool: capacity * dice.size(4, 20) },
      { pool: 2 * capacity },
      { cores: capacity },
      { pool: 20 * capacity },
    ),
    events,
  };
}
