import type { Experiment } from '../../engine/experiment.ts';
import { Tally } from '../../engine/tally.ts';
import { below, exponential, normal, type Random } from '../../library/time/random.ts';
import { popularity } from '../popularity.ts';
import { ReadCounts } from '../read-counts.ts';
import type { Scenario } from '../scenario/schema.ts';
import { keysOf } from '../scenario/size.ts';
import type { Cost, TrafficSettings } from '../scenario/traffic-schema.ts';

/** What the origin answers: the number of the call that read or wrote it, or null for a key that does not exist. */
export type Value = number | null;

const MOST_COPIES = 64;

/** Keys are whole numbers, and a key's nth copy in the shared cache is told by a fraction. */
export const copyOf = (key: string, copy: number) => (copy === 0 ? key : String(Number(key) + copy / MOST_COPIES));

/** The key that a copy is of, and which copy it is. */
export function originalOf(key: string): [key: string, copy: number] {
  return [String(Math.floor(Number(key))), (Number(key) % 1) * MOST_COPIES];
}

/** One kind of traffic: its keys and costs, and what became of it. */
export class Flow {
  readonly tally = new Tally();
  readonly local = new ReadCounts();
  readonly shared = new ReadCounts();
  /** Attempts to read through a cache. */
  reads = 0;
  attempts = 0;
  computations = 0;
  readonly nextId: () => number;
  readonly nextCostMs: () => number;
  readonly #copies: Random;

  constructor(
    readonly name: string,
    readonly settings: TrafficSettings,
    /** The key with id 0. The keys of one flow follow those of the one before. */
    private readonly firstKey: number,
    experiment: Experiment,
  ) {
    const { keys, skew, cost } = settings;
    let asked = 0;
    this.nextId =
      keys === 1
        ? () => 0
        : keys < Infinity
          ? popularity(keys, skew, experiment.random(`keys of ${name}`))
          : () => asked++;
    this.nextCostMs = costs(cost, experiment.random(`costs of ${name}`));
    this.#copies = experiment.random(`copies of ${name}`);
  }

  keyOf(id: number): string {
    return String(this.firstKey + id);
  }

  anyCopyOf(key: string): string {
    return this.settings.copies === 1 ? key : copyOf(key, below(this.#copies, this.settings.copies));
  }
}

export function flowsOf({ traffic, duration }: Scenario, experiment: Experiment): Flow[] {
  let keys = 0;
  return Object.entries(traffic).map(([name, settings]) => {
    const flow = new Flow(name, settings, keys, experiment);
    keys += keysOf(settings, duration);
    return flow;
  });
}

function costs(cost: Cost, random: Random): () => number {
  if (cost.kind === 'log-normal') return () => cost.p50 * Math.exp(normal(random, 0, cost.sigma));
  return cost.kind === 'fixed' ? () => cost.mean : () => exponential(random, cost.mean);
}
