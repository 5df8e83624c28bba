import { CountsBySecond } from '../../engine/counts-by-second.ts';
import type { Experiment } from '../../engine/experiment.ts';
import { Tally } from '../../engine/tally.ts';
import { below, exponential, normal, type Random } from '../../library/time/random.ts';
import { sum, times } from '../../stats/numbers.ts';
import { popularity } from '../popularity.ts';
import { ReadCounts } from '../read-counts.ts';
import type { TrafficSettings } from './clients/keys.ts';
import { keysOf } from './clients/rates.ts';

/** What the origin answers: the number of the call that read or wrote it, or null for a key that does not exist. */
export type SimulatedValue = number | null;

export const MOST_COPIES = 64;

// A run formats and parses millions of keys. These two functions save the 10% of its time that String and Number would take.

const LAST_DIGITS = times(1000, (digits) => String(digits).padStart(3, '0'));
const ZERO = '0'.charCodeAt(0);

const keyOfNumber = (number: number) =>
  number < 1000 ? String(number) : String(Math.floor(number / 1000)) + LAST_DIGITS[number % 1000];

export function numberOfKey(key: string): number {
  let number = 0;
  for (let index = 0; index < key.length; index++) {
    const digit = key.charCodeAt(index) - ZERO;
    if (digit < 0) return Number(key);
    number = 10 * number + digit;
  }
  return number;
}

/** Keys are whole numbers. The nth copy of a key in the shared cache adds the fraction n / MOST_COPIES. */
export const copyOf = (key: string, copy: number) => (copy === 0 ? key : String(Number(key) + copy / MOST_COPIES));

/** The key that a copy is of, and which copy it is. */
export function originalOf(key: string): [key: string, copy: number] {
  return [String(Math.floor(Number(key))), (Number(key) % 1) * MOST_COPIES];
}

/** One kind of traffic during a run: its keys, its costs and its counts. */
export class Flow {
  readonly tally = new Tally();
  readonly successes = new CountsBySecond();
  readonly writeSuccesses = new CountsBySecond();
  /** For traffic with no timeout, this counts only the successes within `assumedPatienceMs`. */
  readonly timelySuccesses = new CountsBySecond();
  /** Its attempts that could use a cache, and how the caches answered them. */
  readonly cached = new ReadCounts();
  attempts = 0;
  computations = 0;
  /** With unlimited keys, called with each new key before it is requested. */
  onNewKey: ((key: string) => void) | undefined;
  readonly nextId: () => number;
  readonly #costs: Random;
  readonly #copies: Random;

  constructor(
    readonly name: string,
    /** The settings of the current phase. */
    public settings: TrafficSettings,
    /** The key with id 0. The keys of one flow follow those of the one before. */
    private readonly firstKey: number,
    experiment: Experiment,
  ) {
    const { keys, skew } = settings;
    let asked = 0;
    const newId = () => {
      this.onNewKey?.(this.keyOf(asked));
      return asked++;
    };
    this.nextId =
      keys === 1 ? () => 0 : keys < Infinity ? popularity(keys, skew, experiment.random(`keys of ${name}`)) : newId;
    this.#costs = experiment.random(`costs of ${name}`);
    this.#copies = experiment.random(`copies of ${name}`);
  }

  nextCostMs(): number {
    const { cost } = this.settings;
    if (cost.kind === 'log-normal') return cost.p50 * Math.exp(normal(this.#costs, 0, cost.sigma));
    return cost.kind === 'fixed' ? cost.mean : exponential(this.#costs, cost.mean);
  }

  keyOf(id: number): string {
    return keyOfNumber(this.firstKey + id);
  }

  anyCopyOf(key: string): string {
    return this.settings.copies === 1 ? key : copyOf(key, below(this.#copies, this.settings.copies));
  }
}

export function flowsOf(traffic: Record<string, TrafficSettings>, duration: number, experiment: Experiment): Flow[] {
  let keys = 0;
  return Object.entries(traffic).map(([name, settings]) => {
    const flow = new Flow(name, settings, keys, experiment);
    keys += keysOf(settings, duration);
    return flow;
  });
}

export const unservedIn = ({ tally }: Flow) => tally.requests - tally.endings.succeeded;

export const totalOf = (flows: Flow[], count: (flow: Flow) => number) => sum(flows.map(count));
