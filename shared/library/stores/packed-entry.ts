import { deserialize, serialize } from 'node:v8';
import type { Entry } from './store.ts';

// How an entry lies in a shared store. It holds spans of time and no dates: the store says how long the entry has
// left, so processes agree on its age even when their clocks do not. V8's format keeps dates, maps and bigints whole.

const FORMAT = 1;

type Packed<V> = [format: number, value: V, softTtlMs: number, hardTtlMs: number, ageWhenDroppedMs: number];

/** The store must drop the bytes after `keepMs`. */
export function pack<V>(entry: Entry<V>, now: number, keepExpiredMs: number): { bytes: Buffer; keepMs: number } {
  const { value, storedAt, staleAt, expiresAt } = entry;
  const keepMs = Math.max(1, Math.ceil(expiresAt + keepExpiredMs - now));
  const packed: Packed<V> = [FORMAT, value, staleAt - storedAt, expiresAt - storedAt, now + keepMs - storedAt];
  return { bytes: serialize(packed), keepMs };
}

export function unpack<V>(bytes: Buffer, now: number, remainingMs: number): Entry<V> {
  const [format, value, softTtlMs, hardTtlMs, ageWhenDroppedMs] = deserialize(bytes) as Packed<V>;
  if (format !== FORMAT) throw new Error(`The entry has format ${format}, and this release reads format ${FORMAT}`);
  const storedAt = now + remainingMs - ageWhenDroppedMs;
  return { value, storedAt, staleAt: storedAt + softTtlMs, expiresAt: storedAt + hardTtlMs };
}
