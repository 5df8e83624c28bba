import { createHash } from 'node:crypto';
import { assemble } from '../../shared/library/cache/assemble.ts';
import { type CacheContext, cacheContext } from '../../shared/library/cache/context.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import { jitterAround } from '../../shared/library/cache/ttl.ts';
import { failOpen } from '../../shared/library/stores/fail-open.ts';
import type { ListableStore } from '../../shared/library/stores/store.ts';
import type { Clock } from '../../shared/library/time/clock.ts';
import type { Random } from '../../shared/library/time/random.ts';
import type { Catalogue } from '../../shared/model/catalogue.ts';
import { Origin, type OriginWatcher } from '../../shared/model/origin.ts';
import { round } from '../../shared/stats/numbers.ts';
import { DepthMeter } from './depth-meter.ts';
import { History } from './history.ts';
import { LAB_LIMITS, type LabSettings } from './settings.ts';
import type { BurstVariant } from './variants.ts';
import { type BurstVariantName, burstVariants } from './variants.ts';

/** What all the labs of a server have in common. */
export interface LabEnvironment {
  settings: LabSettings;
  clock: Clock;
  random: Random;
  catalogue: Catalogue;
  onError(error: unknown): void;
}

/** One person's cache, origin and counters. Its values are digests of catalogue reports. */
export class Lab {
  readonly meter = new DepthMeter();
  readonly history = new History();
  /** Work that has been let in and is queueing at a lock, where the origin cannot see it yet. */
  waitingAtLocksMs = 0;
  readonly #origin: Origin;
  readonly #cache: CacheContext<string>;
  readonly #readers: Partial<Record<BurstVariantName, Reader<string>>> = {};

  constructor(
    readonly name: string,
    readonly store: ListableStore<string>,
    readonly environment: LabEnvironment,
  ) {
    const { settings, clock, random, onError } = environment;
    this.#origin = new Origin({ clock, pool: settings.pool });
    this.#cache = cacheContext({
      clock,
      store: failOpen(store, { clock, onError }),
      ttl: jitterAround(settings.ttl, settings.jitter, random),
      softFraction: settings.soft_fraction,
      keepExpiredMs: LAB_LIMITS.keepExpiredMs,
    });
  }

  get backlogMs(): number {
    return Math.max(this.#origin.backlogMs, this.waitingAtLocksMs);
  }

  get jitterPercent(): number {
    return round(this.environment.settings.jitter * 100, 4);
  }

  reader(variant: BurstVariantName): Reader<string> {
    const { strategy, servesStale }: BurstVariant = burstVariants[variant];
    const stale = servesStale ? { onError: this.environment.onError } : undefined;
    this.#readers[variant] ??= assemble(this.#cache, strategy(this.#cache), stale).read;
    return this.#readers[variant];
  }

  compute(key: string, costMs: number, watcher: OriginWatcher): Promise<string> {
    return this.#origin.compute(costMs, () => digest(this.environment.catalogue.report(key)), watcher);
  }
}

function digest(report: string): string {
  return createHash('sha256').update(report).digest().toString('hex', 0, 8);
}
