import type { Patch } from '../../../../shared/model/scenario/patch.ts';
import type { Scenario, WrittenScenario } from '../../../../shared/model/scenario/schema.ts';
import { type CacheConfig, shortestTtlOf } from '../../../../shared/model/stages/cache/config.ts';
import { USUAL_PATIENCE_MS } from '../../../../shared/model/stages/clients/worst-minute.ts';

export type ScenarioPatch = Patch<WrittenScenario>;

/** A defence with its settings chosen. */
export interface Defence {
  changes: ScenarioPatch;
  /** What to build, and everything about it that the simulation relies on. */
  step: string;
  /** Its main setting, if that is tuned. */
  setting?: string;
  /** Set if createCache provides the defence. These options are added to the cache's own settings. */
  cacheOptions?: Record<string, number>;
  /** The code to show instead where createCache cannot be used. */
  ownCode?: Record<string, string>;
  /** Other ways to turn it on, by where each line goes. */
  code?: Record<string, string>;
  /** A drawback that a run may not show, such as staleness in a scenario without writes. It completes "you must accept …". */
  price?: string;
}

/** A defence that a scenario lacks, and could have. */
export interface Offer {
  name: string;
  /** Whether it only adds capacity. That is recommended only if no real defence is enough. */
  isCapacity?: boolean;
  /** With its main setting at this multiple of the first guess. One that has no `setting` ignores the factor. */
  at(factor: number): Defence;
}

export const offer = (applies: unknown, name: string, at: Offer['at']): Offer[] => (applies ? [{ name, at }] : []);

/** The shortest time that any client waits. */
export function shortestTimeoutOf({ traffic }: Scenario): number {
  const shortest = Math.min(...Object.values(traffic).map(({ timeout = Infinity }) => timeout));
  return shortest < Infinity ? shortest : USUAL_PATIENCE_MS;
}

/** The cache's own TTL, or if only its traffics have one, the shortest of those. */
export const usualTtlOf = (cache: CacheConfig, scenario: Scenario) =>
  cache.settings.ttl < Infinity ? cache.settings.ttl : shortestTtlOf(cache, scenario);

/** A time as someone would type it into a configuration. */
export const roundMs = (ms: number) => Math.max(1, Math.round(Number(ms.toPrecision(2))));
