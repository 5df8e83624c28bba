import { and, formatDuration, formatNumber, plural } from '../../../stats/format.ts';
import { rateAt } from '../clients/rates.ts';
import type { Fact } from '../stage.ts';
import { type CacheConfig, type CacheScenario, cachesOf, lastCacheOf, shortestTtlOf } from './config.ts';

const STARTS = {
  steady: 'warm, as after a long time at the first rate',
  cold: 'cold',
  together: 'full, all loaded at the same moment',
};

/** How the caches start, and the two defaults that decide a result and are easily overlooked. */
export function cacheAssumptions(scenario: CacheScenario): Fact[] {
  const caches = cachesOf(scenario);
  // Traffic whose keys can be in a cache before the run.
  const cached = Object.entries(scenario.traffic).filter(
    ([, { cacheable, absent, keys }]) => cacheable && !absent && keys < Infinity,
  );
  const isIdleAtFirst = cached.every(([, { rps }]) => rateAt(rps, 0) === 0);
  const startOf = ({ start }: CacheConfig) => STARTS[start === 'steady' && isIdleAtFirst ? 'cold' : start];
  const starts = [...new Set(caches.map(startOf))];
  const isSteady = caches.some(({ start }) => start === 'steady');
  return [
    ...(caches.length > 1 && starts.length === 1
      ? [`The caches start ${starts[0]}.`]
      : caches.map(
          (cache) =>
            `The ${cache.title.toLowerCase()} ${cache.owner === 'replica' ? 'start' : 'starts'} ${startOf(cache)}.`,
        )),
    ...caches.flatMap((cache) => ownAssumptions(cache, scenario)),
    ...cached.flatMap(([name, { rps, keys }]) => [
      isSteady &&
        rateAt(rps, 0) === 0 &&
        `Nothing of ${name} is cached at first, since its first rate is 0; "start: together" would fill it in.`,
      keys === 1 && `Every request of ${name} is for the same key.`,
    ]),
  ];
}

function ownAssumptions({ name, title, owner, instances, settings }: CacheConfig, scenario: CacheScenario): Fact[] {
  const hasWrites = Object.values(scenario.traffic).some(({ writes }) => writes);
  const partial = scenario.events.filter(({ target, share = 1 }) => target === name && share < 1);
  const shares = and.format(
    partial.map(
      ({ do: kind, at, share = 1 }) => `${formatNumber(100 * share)}% in the ${kind} at ${formatDuration(at)}`,
    ),
  );
  return [
    owner === 'location' &&
      (instances > 1
        ? `Each request goes to one of ${plural(instances, 'edge location')} at random, and each has its own entries.`
        : 'The edge cache has a single location.'),
    owner === 'location' &&
      instances > 1 &&
      hasWrites &&
      !settings.invalidation &&
      'A write purges only the edge location that it went through.',
    owner === 'location' &&
      settings.ttl === Infinity &&
      'The edge cache has no TTL, so the pages that it holds never reach the replicas again.',
    owner === 'fleet' &&
      partial.length > 0 &&
      Object.values(scenario.traffic).some(({ copies }) => copies > 1) &&
      'A read whose copy is lost does not try another copy.',
    settings.on_write === 'stale' &&
      'After a write, the shared cache serves the old value while one replica refreshes it.',
    partial.length > 0 &&
      `The seed chooses which keys of the ${title.toLowerCase()} are hit: ${shares}.${partial.length > 1 ? ' Each event hits other keys, until all have had their turn.' : ''}`,
  ];
}

/** Whoever loads every key at once usually wants to see them expire. */
export function untestedExpiry(scenario: CacheScenario): string | undefined {
  const last = lastCacheOf(scenario);
  if (last?.start !== 'together') return undefined;
  const dueMs = shortestTtlOf(last, scenario);
  if (dueMs < scenario.duration || dueMs === Infinity) return undefined;
  return `The run ends before the TTL of ${formatDuration(dueMs)}, so it does not show what the expiry does.`;
}
