import { formatDuration } from '../../../stats/duration.ts';
import { and, formatNumber, plural } from '../../../stats/format.ts';
import { rateAt } from '../clients/rates.ts';
import type { Fact } from '../stage.ts';
import { type CacheConfig, type CacheScenario, cachesOf, lastCacheOf, shortestTtlOf } from './config.ts';

const STARTS = {
  steady: 'warm, as if the initial request rate had been running for a long time',
  cold: 'empty',
  together: 'full, with all entries loaded at the same moment',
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
        `No keys of ${name} are cached at the start, because its initial rate is 0. To preload them, set "start: together".`,
      keys === 1 && `All requests in the ${name} traffic ask for the same key.`,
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
        ? `Each request goes to one of ${plural(instances, 'edge location')} at random, and each location has its own entries.`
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
      'When a read picks a copy of its key that was lost, it does not try another copy.',
    settings.on_write === 'stale' &&
      'After a write, the shared cache serves the old value while one replica refreshes it.',
    partial.length > 0 &&
      `The affected keys of the ${title.toLowerCase()} are chosen at random: ${shares}.${partial.length > 1 ? ' Each event affects different keys, until all keys have been affected once.' : ''}`,
  ];
}

/** Whoever loads every key at once usually wants to see them expire. */
export function untestedExpiry(scenario: CacheScenario): string | undefined {
  const last = lastCacheOf(scenario);
  if (last?.start !== 'together') return undefined;
  const dueMs = shortestTtlOf(last, scenario);
  if (dueMs < scenario.duration || dueMs === Infinity) return undefined;
  return `The run ends before the TTL of ${formatDuration(dueMs)}, so it does not show what happens when the entries expire. Use a longer duration to see that.`;
}
