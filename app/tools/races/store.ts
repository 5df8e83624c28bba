import type { Environment } from './environment.ts';
import { describeValue } from './fault.ts';
import { USUAL_DELAY_MS } from './network.ts';

export interface StoreClient {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs?: number): Promise<void>;
  add(key: string, value: unknown, ttlMs?: number): Promise<boolean>;
  delete(key: string): Promise<void>;
}

export class StoreError extends Error {}

/** One instance's way to the shared keys, for a module that has no Redis client of its own. */
export function storeClient(doer: string, { time, story, keyspace, network }: Environment): StoreClient {
  function answer(unreported = 'has been heard'): Promise<void> {
    const ms = network.nextAnswerMs();
    if (ms > USUAL_DELAY_MS) story.deed(doer, `${unreported}, but the store's answer takes ${ms} ms`);
    return time.sleep(ms);
  }

  /** A late call is overtaken by those after it, as it is over HTTP or a pool of connections. */
  async function call<T>(verb: 'read' | 'store' | 'add' | 'delete', key: string, act: () => Promise<T>): Promise<T> {
    if (typeof key !== 'string')
      throw new TypeError(`The store needs a text as its key, and got ${describeValue(key)}`);
    const isWrite = verb !== 'read';
    const lateMs = network.arrivalMs(isWrite);
    if (lateMs > 0) {
      story.deed(doer, `sends a call to ${verb} ${key}, which takes ${lateMs} ms to arrive`);
      await time.sleep(lateMs);
    }
    const { health } = network;
    if (health === 'up' || (health === 'read-only' && !isWrite)) return act();
    story.deed(doer, `tries to ${verb} ${key}, and the store refuses`);
    await answer();
    throw new StoreError(`The store is ${health}`);
  }

  function writer(key: string, value: unknown, ttlMs = Infinity): () => void {
    if (typeof ttlMs !== 'number' || !(ttlMs > 0))
      throw new TypeError(`The store needs a ttlMs above 0, and got ${describeValue(ttlMs)}`);
    try {
      const copy = structuredClone(value);
      return () => keyspace.set(key, copy, time.now() + ttlMs);
    } catch {
      throw new TypeError('The store is another process, so it holds only data: no promise or function');
    }
  }

  return {
    get: (key) =>
      call('read', key, async () => {
        const entry = keyspace.get(key);
        if (entry) network.readers.add(doer);
        await answer(`reads ${key}`);
        // A copy, since this answer is the caller's own even if it is the caller's last.
        story.deed(doer, `${entry ? 'finds' : 'misses'} ${key}`, { ...time.causes.current });
        return structuredClone(entry?.value);
      }),
    async set(key, value, ttlMs) {
      const write = writer(key, value, ttlMs);
      await call('store', key, () => {
        write();
        story.deed(doer, `stores ${key}`);
        return answer();
      });
    },
    async add(key, value, ttlMs) {
      const write = writer(key, value, ttlMs);
      return call('add', key, async () => {
        const isAbsent = !keyspace.get(key);
        if (isAbsent) write();
        story.deed(doer, `${isAbsent ? 'adds' : 'cannot add'} ${key}`);
        await answer();
        return isAbsent;
      });
    },
    delete: (key) =>
      call('delete', key, () => {
        keyspace.delete(key);
        story.deed(doer, `deletes ${key}`);
        return answer();
      }),
  };
}
