import type { Mode } from '../../app/tools/diagnose/detect/suspect.ts';
import { times } from '../../shared/stats/numbers.ts';
import { catalogue, type Dice, hotPage, ms, type Page, type Site, uncached } from './site.ts';

/** Systems that have one thing in common, which makes the truth about their logs known. */
export interface Family {
  name: string;
  truth: Mode | 'healthy' | 'not the cache';
  change(site: Site, dice: Dice): void;
}

/** Some time in the middle of a run. */
const someTime = ({ seconds }: Site, dice: Dice) => 1000 * seconds * dice.between(0.25, 0.65);

/** A rate that is `peak` for a while, and otherwise `calm`. */
const surge = (calm: number, peak: number, at: number, forMs: number, rampMs = 100) => ({
  '0s': calm,
  [ms(at)]: calm,
  [ms(at + rampMs)]: peak,
  [ms(at + rampMs + forMs)]: peak,
  [ms(at + 2 * rampMs + forMs)]: calm,
});

function bot(site: Site, dice: Dice, traffic: object): Page {
  const rps = surge(0, dice.size(60, 300), someTime(site, dice), 1000 * dice.size(8, 30));
  return {
    path: dice.oneOf('/products/x*', '/archive/*'),
    costMs: dice.size(5, 40),
    calmCalls: 0,
    traffic: { rps, ...traffic },
  };
}

function defended(name: string, cacheOf: (site: Site) => object): Family {
  return {
    name,
    truth: 'healthy',
    change(site, dice) {
      site.pages.hot = hotPage(dice);
      site.cache = { ...cacheOf(site) };
    },
  };
}

function behindACdn(site: Site, dice: Dice, nodes: number): void {
  Object.assign(site, { server: 'cdn', nodes, logsNodes: dice.chance(0.8) });
  const products = site.pages.products as Page;
  products.calmCalls = Math.min(Number(products.traffic.rps), nodes * products.calmCalls);
}

function originTrouble(name: string, eventsOf: (site: Site, dice: Dice) => object[]): Family {
  return {
    name,
    truth: 'not the cache',
    change(site, dice) {
      site.pages.orders ??= uncached('/orders/*', dice.size(2, 20), dice.size(3, 80));
      site.events = eventsOf(site, dice);
    },
  };
}

function emptied(name: string, eventOf: (dice: Dice) => object): Family {
  return {
    name,
    truth: 'cache-crash',
    change(site, dice) {
      site.pages.products = catalogue(dice, {
        rps: dice.size(80, 200),
        keys: dice.size(200, 3000),
        ttlS: dice.size(120, 1800),
      });
      site.events = [{ at: ms(someTime(site, dice)), ...eventOf(dice) }];
    },
  };
}

function loadedTogether(site: Site, dice: Dice, ttlS: number, cache: object = {}): void {
  site.pages.products = catalogue(dice, { rps: dice.size(80, 200), keys: dice.size(100, 2000), ttlS });
  site.cache = { start: 'together', ...cache };
}

export const FAMILIES: Family[] = [
  { name: 'an ordinary site', truth: 'healthy', change() {} },
  defended('a hot key with single-flight', () => ({ coalesce: 'replica' })),
  defended('a hot key with a lock in the shared cache', () => ({ coalesce: 'fleet', latency: '1ms' })),
  defended('a hot key with a soft TTL', () => ({ coalesce: 'replica', soft_ttl: '50%' })),
  {
    name: 'a hot key whose TTL is cut to a moment for a while',
    truth: 'healthy',
    change(site, dice) {
      const page = hotPage(dice);
      site.seconds = 400;
      site.pages = {
        products: catalogue(dice, { rps: 10 }),
        hot: { ...page, costMs: 20, traffic: { rps: 30, ttl: '10s' } },
      };
      site.cache = { coalesce: 'fleet' };
      const [at, ttl] = [someTime(site, dice), (value: string) => ({ traffic: { hot: { ttl: value } } })];
      site.events = [
        { at: ms(at), do: 'change', set: ttl(ms(dice.size(100, 1000))) },
        { at: ms(at + 25_000), do: 'change', set: ttl('60s') },
      ];
    },
  },
  {
    name: 'keys loaded together, with jitter',
    truth: 'healthy',
    change: (site, dice) => loadedTogether(site, dice, dice.size(30, 70), { jitter: dice.oneOf('50%', '90%') }),
  },
  {
    name: 'a crawler',
    truth: 'healthy',
    change(site, dice) {
      site.pages.crawler = bot(site, dice, { keys: 'unlimited' });
    },
  },
  {
    name: 'a flood of 404s that are cached',
    truth: 'healthy',
    change(site, dice) {
      site.pages.bot = bot(site, dice, { absent: true, keys: dice.size(3, 30) });
      site.cache = { negative_ttl: '60s', coalesce: 'replica' };
    },
  },
  {
    name: 'a traffic spike',
    truth: 'healthy',
    change(site, dice) {
      const [at, factor, rampMs] = [someTime(site, dice), dice.between(2, 6), dice.size(100, 5000)];
      for (const { traffic } of Object.values(site.pages))
        traffic.rps = surge(Number(traffic.rps), factor * Number(traffic.rps), at, 10_000, rampMs);
    },
  },
  {
    name: 'a quiet site',
    truth: 'healthy',
    change(site, dice) {
      site.seconds = 3600;
      site.pages = {
        products: catalogue(dice, { rps: dice.size(1, 2), keys: dice.size(20, 500), ttlS: dice.size(60, 900) }),
        orders: uncached('/orders/*', 0.2, dice.size(20, 800)),
      };
      site.gallery = { everyMs: 1000 * dice.size(10, 300), ttlMs: 1000 * dice.size(60, 600) };
    },
  },
  {
    name: 'many locations',
    truth: 'healthy',
    change(site, dice) {
      behindACdn(site, dice, dice.size(8, 40));
      site.pages.hot = { ...hotPage(dice), costMs: dice.size(50, 400), calmCalls: site.nodes / 10 };
      site.cache = { coalesce: 'location' };
    },
  },

  originTrouble('a slow database', (site, dice) => [
    { at: ms(someTime(site, dice)), do: 'slow', for: `${dice.size(2, 20)}s`, factor: dice.size(10, 100) },
  ]),
  originTrouble('a stalled database', (site, dice) => [
    { at: ms(someTime(site, dice)), do: 'stall', for: ms(dice.size(300, 10_000)) },
  ]),
  originTrouble('a database that is down until the log ends', (site, dice) => [
    { at: ms(someTime(site, dice)), do: 'stall', for: `${site.seconds}s` },
  ]),
  originTrouble('a job that slows the database at intervals', (site, dice) => {
    const everyS = dice.size(15, 30);
    const job = dice.oneOf({ do: 'stall' }, { do: 'slow', factor: dice.size(10, 50) });
    const lengthMs = dice.size(500, 3000);
    return times(Math.floor(site.seconds / everyS) - 1, (at) => ({
      at: `${(at + 1) * everyS}s`,
      for: ms(lengthMs),
      ...job,
    }));
  }),
  {
    name: 'more requests than the database can take',
    truth: 'not the cache',
    change(site, dice) {
      const page = uncached(dice.oneOf('/search/*', '/api/feed'), 5, dice.size(40, 200));
      page.traffic.rps = surge(
        5,
        dice.size(100, 400),
        someTime(site, dice),
        1000 * dice.size(3, 15),
        dice.size(100, 3000),
      );
      site.pages.search = page;
    },
  },

  ...times(
    4,
    (kind): Family => ({
      name: ['a hot key', 'a hot key', 'a hot key behind a CDN', 'a hot key under tracking ids'][kind] as string,
      truth: 'hot-key',
      change(site, dice) {
        site.pages.hot = hotPage(dice);
        if (kind === 2) Object.assign(site, { server: 'cdn', nodes: dice.size(1, 2), logsNodes: true });
        site.hasClickIds = kind === 3 && dice.chance(0.3);
      },
    }),
  ),
  {
    name: 'a mass expiry, once',
    truth: 'mass-expiry',
    change: (site, dice) => loadedTogether(site, dice, Math.round(site.seconds * dice.between(0.55, 0.8))),
  },
  {
    name: 'a mass expiry, again and again',
    truth: 'mass-expiry',
    change: (site, dice) => loadedTogether(site, dice, dice.size(20, 45), { coalesce: dice.oneOf('none', 'replica') }),
  },
  emptied('a flush', () => ({ do: 'flush' })),
  emptied('a cache, or one of its shards, that is down', (dice) => ({
    do: 'crash',
    for: `${dice.size(2, 15)}s`,
    share: dice.oneOf('100%', '50%', '33%'),
  })),
  ...['a scan of ids that do not exist', 'a flood for a few ids that do not exist'].map(
    (name, kind): Family => ({
      name,
      truth: 'penetration',
      change(site, dice) {
        site.pages.bot = bot(site, dice, { absent: true, keys: kind === 0 ? 'unlimited' : dice.size(1, 50) });
      },
    }),
  ),
];
