import { type CacheContext, type CacheSettings, cacheContext, entryFor } from '../library/cache/context.ts';
import type { Read, Reader } from '../library/cache/reader.ts';
import { MemoryStore } from '../library/stores/memory-store.ts';
import type { Entry } from '../library/stores/store.ts';
import { Catalogue } from '../origin/catalogue.ts';
import type { Origin, OriginWatcher } from '../origin/origin.ts';
import type { Experiment } from './experiment.ts';

/** In cents, or null for a product that does not exist. */
export type Price = number | null;
export type LoadPrice = Read<Price>['load'];

/** The system that most cases test: prices from SQLite, by product id, behind a finite origin. */
export class Shop {
  readonly catalogue: Catalogue;
  readonly origin: Origin;

  constructor(
    private readonly experiment: Experiment,
    private readonly options: { keys: number; pool: number; cost: number },
  ) {
    this.catalogue = experiment.own(new Catalogue(options.keys));
    this.origin = experiment.origin(options);
  }

  /** One computation at the origin. */
  price(id: number, costMs = this.options.cost, watcher?: OriginWatcher): Promise<Price> {
    return this.origin.compute(costMs, () => this.catalogue.price(id), watcher);
  }

  readonly load = ({ key }: Read<Price>): Promise<Price> => this.price(Number(key));

  /** A cache on the run's clock. Its store has room for every product, unless another is given. */
  cache(settings: Omit<CacheSettings<Price>, 'clock' | 'store'> & Partial<CacheContext<Price>>): CacheContext<Price> {
    const { clock } = this.experiment;
    return cacheContext({ clock, store: new MemoryStore({ clock, maxEntries: this.options.keys }), ...settings });
  }

  /** Stores a price as if it had been loaded `ageMs` before the run. Warm-up is not counted. */
  warm(cache: CacheContext<Price>, id: number, ageMs = 0): Entry<Price> {
    const entry = entryFor(cache, this.catalogue.price(id), undefined, ageMs);
    cache.store.set(String(id), entry);
    return entry;
  }

  /** Reads prices through `reader`, counting its hits. */
  front(reader: Reader<Price>, load: LoadPrice = this.load): (id: number) => Promise<Price> {
    const onShortcut = this.experiment.recorder.shortcutCounter();
    return (id) => reader({ key: String(id), load, onShortcut });
  }
}

/** For a refresh that nothing in the case can make fail, so that a failure shows as the fault that it is. */
export function unexpected(error: unknown): never {
  throw error;
}
