import type { Clock } from '../../time/clock.ts';
import { unpack } from '../packed-entry.ts';
import type { Entry } from '../store.ts';
import type { RedisConnection } from './connection.ts';
import { dropTimeOf } from './scripts.ts';

type Reading<V> = Promise<Entry<V> | undefined>;

/** So that no one command holds Redis for long. */
const LARGEST_BATCH = 50;

/** Sends the reads that are asked for at the same moment together, and a herd on one key as one read. */
export class ReadBatcher<V> {
  #unsent = new Map<string, { reading: Reading<V>; settle(reading: Reading<V>): void }>();
  /** On a Cluster, each key may be on another node. */
  #canBatch: boolean;

  constructor(
    private readonly redis: RedisConnection,
    private readonly clock: Clock,
  ) {
    this.#canBatch = !redis.isCluster;
  }

  read(name: string): Reading<V> {
    const asked = this.#unsent.get(name);
    if (asked) return asked.reading;
    if (this.#unsent.size >= LARGEST_BATCH) this.send();
    if (this.#unsent.size === 0) queueMicrotask(() => this.send());
    let settle!: (reading: Reading<V>) => void;
    const reading: Reading<V> = new Promise((resolve) => (settle = resolve));
    this.#unsent.set(name, { reading, settle });
    return reading;
  }

  /** Call it before a write, so that no later read shares the answer of an earlier one. */
  send(): void {
    const unsent = this.#unsent;
    if (unsent.size === 0) return;
    this.#unsent = new Map();
    const readOne = this.#canBatch && unsent.size > 1 ? this.#askTogether([...unsent.keys()]) : this.#askAlone;
    let index = 0;
    for (const [name, { settle }] of unsent) settle(readOne(name, index++));
  }

  readonly #askAlone = async (name: string): Reading<V> => {
    const now = this.clock.now();
    // The TTL is read first. A write in between can then get a wrong age, but the old value can never look newer.
    const [remainingMs, bytes] = (await this.redis.commands([
      ['PTTL', name],
      ['GET', name],
    ])) as [unknown, Buffer | null];
    return bytes ? unpack(bytes, now, Number(remainingMs), dropTimeOf(bytes)) : undefined;
  };

  /** One TIME dates the whole batch. An entry that does not say when it will be dropped needs a read of its own. */
  #askTogether(names: string[]): (name: string, index: number) => Reading<V> {
    const now = this.clock.now();
    const replies = this.redis.commands([['TIME'], ['MGET', ...names]]).then(
      (answer) => {
        const [[seconds, microseconds], values] = answer as [Buffer[], (Buffer | null)[]];
        return { serverNow: Number(String(seconds)) * 1000 + Number(String(microseconds)) / 1000, values };
      },
      (error: Error) => {
        // A user who may not run TIME.
        if (!/['`]time['`]/i.test(error.message)) throw error;
        this.#canBatch = false;
      },
    );
    return (name, index) =>
      replies.then((batch) => {
        const bytes = batch?.values[index];
        if (bytes === null) return undefined;
        const dropAt = bytes && dropTimeOf(bytes);
        return batch && bytes && dropAt
          ? unpack<V>(bytes, now, dropAt - batch.serverNow, dropAt)
          : this.#askAlone(name);
      });
  }
}
