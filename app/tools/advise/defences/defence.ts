import type { Patch } from '../../../../shared/model/scenario/patch.ts';
import type { Scenario, WrittenScenario } from '../../../../shared/model/scenario/schema.ts';
import { type CacheConfig, shortestTtlOf } from '../../../../shared/model/stages/cache/config.ts';
import { USUAL_PATIENCE_MS } from '../../../../shared/model/stages/clients/worst-minute.ts';

export type Changes = Patch<WrittenScenario>;

/** A defence with its settings chosen. */
export interface Defence {
  changes: Changes;
  /** What to build, and everything about it that the simulation relies on. */
  step: string;
  /** Its main setting, if that is tuned. */
  setting?: string;
  /** It comes with createCache, whose line has these options beside the cache's own settings. */
  cacheOptions?: Record<string, number>;
  /** What takes their place where createCache cannot be used. */
  ownCode?: Record<string, string>;
  /** Other ways to turn it on, by where each line goes. */
  code?: Record<string, string>;
  /** A price that a run need not show, such as staleness in a scenario without writes. */
  price?: string;
}

/** A defence that a scenario lacks, and could have. */
export interface Offer {
  name: string;
  /** It buys capacity and defends nothing, so it is only there to compare with. */
  isCapacity?: boolean;
  /** With its main setting at this multiple of the first guess. One that has no `setting` ignores the factor. */
  at(factor: number): Defence;
}

export const offer = (applies: unknown, name: string, at: Offer['at']): Offer[] => (applies ? [{ name, at }] : []);

/** The shortest time that any client waits. */
export function patienceOf({ traffic }: Scenario): number {
  const shortest = Math.min(...Object.values(traffic).map(({ timeout = Infinity }) => timeout));
  return shortest < Infinity ? shortest : USUAL_PATIENCE_MS;
}

/** The cache's own TTL, or if only its traffics have one, the shortest of those. */
export const usualTtlOf = (cache: CacheConfig, scenario: Scenario) =>
  cache.settings.ttl < Infinity ? cache.settings.ttl : shortestTtlOf(cache, scenario);

/** A time as someone would type it into a configuration. */
export const roundMs = (ms: number) => Math.max(1, Math.round(Number(ms.toPrecision(2))));
