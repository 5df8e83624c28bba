import type { Environment } from './environment.ts';
import { USUAL_DELAY_MS } from './network.ts';
import { describeValue } from './uncheckable-error.ts';

export interface StoreClient {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs?: number): Promise<void>;
  add(key: string, value: unknown, ttlMs?: number): Promise<boolean>;
  delete(key: string): Promise<void>;
}

export class StoreError extends Error {}

/** One instance's way to the shared keys, for a module that has no Redis client of its own. */
export function storeClient(instanceName: string, { time, log, keyspace, network }: Environment): StoreClient {
  function answer(unreported = 'has been heard'): Promise<void> {
    const ms = network.nextAnswerMs();
    if (ms > USUAL_DELAY_MS) log.action(instanceName, `${unreported}, but the store's answer takes ${ms} ms`);
    return time.sleep(ms);
  }

  /** A late call is overtaken by those after it, as it is over HTTP or a pool of connections. */
  async function call<T>(verb: 'read' | 'store' | 'add' | 'delete', key: string, act: () => Promise<T>): Promise<T> {
    if (typeof key !== 'string')
      throw new TypeError(`The store needs a string as its key, and got ${describeValue(key)}`);
    const isWrite = verb !== 'read';
    const lateMs = network.arrivalMs(isWrite);
    if (lateMs > 0) {
      log.action(instanceName, `sends a call to ${verb} ${key}, which takes ${lateMs} ms to arrive`);
      await time.sleep(lateMs);
    }
    const { health } = network;
    if (health === 'up' || (health === 'read-only' && !isWrite)) return act();
    log.action(instanceName, `tries to ${verb} ${key}, and the store refuses`);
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
      throw new TypeError(
        'The store simulates a separate process, so it can hold only data, not a promise or a function',
      );
    }
  }

  return {
    get: (key) =>
      call('read', key, async () => {
        const entry = keyspace.get(key);
        if (entry) network.readers.add(instanceName);
        await answer(`reads ${key}`);
        // A copy, since this answer is the caller's own even if it is the caller's last.
        log.action(instanceName, `${entry ? 'finds' : 'misses'} ${key}`, { ...time.callers.current });
        return structuredClone(entry?.value);
      }),
    async set(key, value, ttlMs) {
      const write = writer(key, value, ttlMs);
      await call('store', key, () => {
        write();
        log.action(instanceName, `stores ${key}`);
        return answer();
      });
    },
    async add(key, value, ttlMs) {
      const write = writer(key, value, ttlMs);
      return call('add', key, async () => {
        const isAbsent = !keyspace.get(key);
        if (isAbsent) write();
        log.action(instanceName, `${isAbsent ? 'adds' : 'cannot add'} ${key}`);
        await answer();
        return isAbsent;
      });
    },
    delete: (key) =>
      call('delete', key, () => {
        keyspace.delete(key);
        log.action(instanceName, `deletes ${key}`);
        return answer();
      }),
  };
}
