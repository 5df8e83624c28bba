import { Queue } from './queue.ts';

/** A map that forgets each key `lifeMs` after it was last set. It sets no timers: each call drops what is over. */
export class ExpiringMap<V> {
  readonly #byKey = new Map<string, { key: string; value: V; until: number }>();
  // Every life is equally long, so those that are over stand first.
  readonly #byAge = new Queue<{ key: string; until: number }>();

  constructor(private readonly lifeMs: number) {}

  get(key: string, now: number): V | undefined {
    this.#dropExpired(now);
    return this.#byKey.get(key)?.value;
  }

  set(key: string, value: V, now: number): void {
    this.#dropExpired(now);
    const item = { key, value, until: now + this.lifeMs };
    this.#byKey.set(key, item);
    this.#byAge.push(item);
  }

  #dropExpired(now: number): void {
    for (let link = this.#byAge.oldest; link && link.value.until <= now; link = this.#byAge.oldest) {
      this.#byAge.remove(link);
      if (this.#byKey.get(link.value.key) === link.value) this.#byKey.delete(link.value.key);
    }
  }
}
