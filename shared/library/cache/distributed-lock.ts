import { checkOptions, is, optional } from '../options.ts';
import { TimeoutError } from '../resilience/deadline.ts';
import { type Lease, type LeaseStatus, type MaybePromise, NOT_SHARED } from '../stores/store.ts';
import { sleepUntil } from '../time/clock.ts';
import { type CacheContext, isWorthStoring } from './context.ts';
import { LONGEST_POLL_MS, loadUnderLease } from './load-under-lease.ts';
import { satisfies } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface DistributedLockOptions {
  /** How long a holder that has died or frozen keeps the others waiting. */
  leaseMs: number;
  /** How long to wait for other holders before failing. */
  maxWaitMs: number;
  /** The shortest pause between a waiter's looks at the store. It grows to a tenth of the wait so far. */
  pollMs?: number;
}

const RULES = { leaseMs: is.interval, maxWaitMs: is.span, pollMs: optional(is.duration) };

/** One failure may be local to its process, such as a broken connection pool. After two, waiters fail too. */
const LOADS_TO_WAIT_FOR = 2;
/** Two invalidations can be a write and its delayed second delete. More mean that waiting may never end. */
const LOST_LEASES_TO_WAIT_FOR = 3;
/** The part of a waiter's allowed delay that is reserved for its round trips to the store. */
const ROUND_TRIPS_MS = 5;
const UNKNOWN: LeaseStatus = { holder: undefined, notes: 0, lastNote: '' };

/** Other processes tried the load that this caller was waiting for, and it failed. Only the error's text travels. */
export class LoadFailedElsewhereError extends Error {
  override name = 'LoadFailedElsewhereError';
}

/**
 * One load per key among all who share the store. Put single-flight in front, so that each process sends one
 * caller to compete, and `failOpen` around a store that can fail. A caller who joins such a flight can get a value that
 * another process has since invalidated. createCache prevents that with `checkedFlights`.
 */
export function distributedLock<V>(cache: CacheContext<V>, options: DistributedLockOptions): Reader<V> {
  const { leaseMs, maxWaitMs, pollMs = 15 } = checkOptions('distributedLock', options, RULES);
  const { clock, store } = cache;
  const statusOf = async (key: string) => (await store.leaseStatus?.(key)) ?? UNKNOWN;

  /** `answer` is the entry if it can be served. One that was stored after the read began always can. */
  async function readEntry(read: Read<V>, since: number) {
    const entry = await store.get(read.key);
    const isNewer = entry && entry.storedAt > since && isWorthStoring(entry);
    return { entry, answer: entry && (isNewer || satisfies(cache, read, entry, clock.now())) ? entry : undefined };
  }

  function lookForAnswer(read: Read<V>, since: number) {
    const reading = readEntry(read, since);
    // An answer may be invalidated on its way here. With no answer, the load has yet to begin, so joining it is safe.
    read.onFetch?.(() => reading.then(({ answer }) => (answer ? 'unknown' : 'current')));
    return reading;
  }

  async function hold(lease: Lease<V>, read: Read<V>, since: number): Promise<V> {
    const { entry, answer } = await lookForAnswer(read, since).catch(async (error) => {
      await lease.release();
      throw error;
    });
    if (!answer) return loadUnderLease(cache, lease, leaseMs, read, entry);
    await lease.release();
    read.onShortcut?.('coalesced');
    return answer.value;
  }

  /** Loads without a lease. If the value cannot be shared, taking the lock in turn would only form a queue. */
  function loadAlone(read: Read<V>): MaybePromise<V> {
    read.onFetch?.(async () => 'unknown');
    return read.load(read);
  }

  /** Sleeps, and returns how long the process was frozen meanwhile. That time does not count as waiting. */
  async function timeFrozenDuring(pauseMs: number): Promise<number> {
    const wakeAt = clock.now() + pauseMs;
    await sleepUntil(clock, wakeAt);
    const lateMs = clock.now() - wakeAt;
    return lateMs > pauseMs ? lateMs : 0;
  }

  async function wait(read: Read<V>, beganAt: number): Promise<V> {
    let since = beganAt;
    const giveUp = (error: Error) => {
      read.onShortcut?.('coalesced');
      return error;
    };
    let status = await statusOf(read.key);
    for (let loadsWithoutValue = 0, lostLeases = 0; ; ) {
      const waitedMs = clock.now() - since;
      if (waitedMs >= maxWaitMs)
        throw giveUp(new TimeoutError(`Another process held the lock for over ${maxWaitMs} ms`));
      since += await timeFrozenDuring(Math.max(pollMs, Math.min(waitedMs / 10 - ROUND_TRIPS_MS, LONGEST_POLL_MS)));

      const before = status;
      status = await statusOf(read.key);
      loadsWithoutValue += Math.max(0, status.notes - before.notes);
      if (status.holder !== undefined && status.holder === before.holder) continue;
      // A holder whose key was invalidated leaves no note.
      if (before.holder !== undefined && status.notes <= before.notes) lostLeases++;

      const { answer } = await lookForAnswer(read, since);
      if (answer) {
        read.onShortcut?.('coalesced');
        return answer.value;
      }
      if (loadsWithoutValue >= LOADS_TO_WAIT_FOR) {
        if (status.lastNote !== NOT_SHARED)
          throw giveUp(new LoadFailedElsewhereError(`The load failed in another process: ${status.lastNote}`));
        return loadAlone(read);
      }
      const lease = status.holder === undefined && (await store.lease(read.key, leaseMs));
      if (lease) return hold(lease, read, since);
      if (lostLeases >= LOST_LEASES_TO_WAIT_FOR) return loadAlone(read);
    }
  }

  return async (read) => {
    const since = clock.now();
    const lease = await store.lease(read.key, leaseMs);
    return lease ? hold(lease, read, since) : wait(read, since);
  };
}
