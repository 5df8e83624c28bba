import { normal, seededRandom } from '../../shared/library/time/random.ts';
import { parseDuration } from '../../shared/stats/duration.ts';
import { times } from '../../shared/stats/numbers.ts';
import { FAMILIES, type Family } from './families.ts';
import { type Attempt, attemptsOf } from './simulate.ts';
import { Dice, ordinarySite, type Page, type Site, scenarioOf } from './site.ts';

/** A request as a server sees it. */
export interface Logged {
  at: number;
  ms: number;
  url: string;
  status: number;
  cache: 'hit' | 'waited' | 'miss' | 'expired' | 'uncached';
  node: number;
}

export interface LabelledSystem {
  seed: number;
  family: Family;
  site: Site;
  scenario: object;
  /** In the order in which they ended. */
  requests: Logged[];
  /** Some request failed, or waited a second longer than its query takes. */
  hurtSomeone: boolean;
}

/** What no model has: the server's own time, a slow client now and then, and a stray error. */
function withNoise(request: Logged, dice: Dice): Logged {
  const ownMs = Math.exp(normal(dice.random, 0.2, 0.6)) + (dice.chance(0.003) ? dice.size(100, 2000) : 0);
  return { ...request, ms: request.ms + ownMs, status: dice.chance(0.001) ? 500 : request.status };
}

function galleryOf({ gallery, seconds }: Site, dice: Dice): Logged[] {
  const requests: Logged[] = [];
  let loadedAt = -Infinity;
  for (let at = 0; gallery && at < 1000 * seconds; at += gallery.everyMs * dice.between(0.2, 1.8)) {
    const isHit = at < loadedAt + gallery.ttlMs;
    if (!isHit) loadedAt = at;
    const image = { ms: isHit ? 0 : 30, status: 200, cache: isHit ? 'hit' : 'expired', node: 0 } as const;
    requests.push(...times(40, (id) => ({ ...image, at: at + 5 * id, url: `/images/${id}.jpg` })));
  }
  return requests;
}

export function loggedOf(attempts: Attempt[], site: Site, scenario: ReturnType<typeof scenarioOf>): Logged[] {
  const emptiedAt = site.events
    .map((event) => event as { at: string; do: string })
    .find((event) => /flush|crash/.test(event.do))?.at;
  const lostAt = emptiedAt ? parseDuration(emptiedAt) : Infinity;
  const storedAt = new Map<string, number>();
  return attempts.map(({ traffic, key, at, tookMs, node, answer, counts }, number) => {
    const page = site.pages[traffic] as Page;
    const timeoutMs = parseDuration(scenario.traffic[traffic]?.timeout as string);
    // Where an old entry is still on its disk, nginx logs EXPIRED. The catalogue's are there from the start.
    const since = storedAt.get(key) ?? (page.traffic.ttl ? 0 : Number.NaN);
    const hasOldEntry = since > lostAt + 15_000 || (since >= 0 && at < lostAt);
    const loaded = page.traffic.cacheable === false ? 'uncached' : hasOldEntry ? 'expired' : 'miss';
    const cache = counts.hit + counts.stale > 0 ? 'hit' : counts.coalesced > 0 ? 'waited' : loaded;
    if (cache === 'miss' && answer === 'found') storedAt.set(key, at + tookMs);
    const timedOut = site.server === 'application' ? 499 : 504;
    return {
      at,
      ms: Math.min(tookMs, timeoutMs),
      url: page.path.replace('*', key) + (site.hasClickIds && page.traffic.ttl ? `?click=${number}` : ''),
      status: tookMs >= timeoutMs || answer === 'error' ? timedOut : answer === 'found' ? 200 : 404,
      cache,
      node,
    };
  });
}

/** The seed chooses the family, in turn, and all the figures of the system. */
export async function systemOf(seed: number): Promise<LabelledSystem> {
  const family = FAMILIES[seed % FAMILIES.length] as Family;
  const dice = new Dice(seededRandom(seed, 'corpus'));
  const site = ordinarySite(dice);
  family.change(site, dice);
  const scenario = scenarioOf(site, dice);
  const attempts = await attemptsOf(scenario, seed);
  const exact = loggedOf(attempts, site, scenario);
  const wasHurt = ({ traffic, tookMs, answer }: Attempt) =>
    answer === 'error' || tookMs > 1000 + (site.pages[traffic] as Page).costMs;
  const requests = [...exact, ...galleryOf(site, dice)]
    .map((request) => withNoise(request, dice))
    .filter(({ at, ms }) => at + ms < 1000 * site.seconds)
    .sort((a, b) => a.at + a.ms - b.at - b.ms);
  return { seed, family, site, scenario, requests, hurtSomeone: attempts.some(wasHurt) };
}
