import { describeValue } from './fault.ts';
import type { Story } from './story.ts';
import type { VirtualTime } from './virtual-time.ts';

export interface StoreClient {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs?: number): Promise<void>;
  add(key: string, value: unknown, ttlMs?: number): Promise<boolean>;
  delete(key: string): Promise<void>;
}

/** Longer than this, and the story says that the answer is late. */
const USUAL_MS = 10;

/**
 * Stands for Redis. Calls take effect at once, and so in order, as on one connection. But each answer comes after a
 * delay of its own, and may be old news by then.
 */
export class Store {
  calls = 0;
  /** The instances that have read something from it. */
  readonly readers = new Set<string>();
  readonly #entries = new Map<string, { value: unknown; expiresAt: number }>();

  constructor(
    private readonly time: VirtualTime,
    private readonly story: Story,
    public delayMs: (call: number) => number,
  ) {}

  clientFor(doer: string): StoreClient {
    return {
      get: async (key) => {
        const entry = this.#find(key);
        if (entry) this.readers.add(doer);
        await this.#answer(doer, `reads ${key}`);
        // A copy, since this answer is the caller's own even if it is the caller's last.
        this.story.deed(doer, `${entry ? 'finds' : 'misses'} ${key}`, { ...this.time.causes.current });
        return structuredClone(entry?.value);
      },
      set: async (key, value, ttlMs) => {
        this.#entries.set(checkKey(key), this.#entryOf(value, ttlMs));
        this.story.deed(doer, `stores ${key}`);
        await this.#answer(doer);
      },
      add: async (key, value, ttlMs) => {
        const entry = this.#entryOf(value, ttlMs);
        const isAbsent = !this.#find(key);
        if (isAbsent) this.#entries.set(key, entry);
        this.story.deed(doer, `${isAbsent ? 'adds' : 'cannot add'} ${key}`);
        await this.#answer(doer);
        return isAbsent;
      },
      delete: async (key) => {
        this.#entries.delete(checkKey(key));
        this.story.deed(doer, `deletes ${key}`);
        await this.#answer(doer);
      },
    };
  }

  #answer(doer: string, unreported = 'has been heard'): Promise<void> {
    const ms = this.delayMs(this.calls++);
    if (ms > USUAL_MS) this.story.deed(doer, `${unreported}, but the store's answer takes ${ms} ms`);
    return this.time.sleep(ms);
  }

  #find(key: string) {
    const entry = this.#entries.get(checkKey(key));
    return entry && this.time.now() < entry.expiresAt ? entry : undefined;
  }

  #entryOf(value: unknown, ttlMs = Infinity) {
    if (typeof ttlMs !== 'number' || !(ttlMs > 0))
      throw new TypeError(`The store needs a ttlMs above 0, and got ${describeValue(ttlMs)}`);
    try {
      return { value: structuredClone(value), expiresAt: this.time.now() + ttlMs };
    } catch {
      throw new TypeError('The store is another process, so it holds only data: no promise or function');
    }
  }
}

function checkKey(key: unknown): string {
  if (typeof key !== 'string') throw new TypeError(`The store needs a text as its key, and got ${describeValue(key)}`);
  return key;
}
