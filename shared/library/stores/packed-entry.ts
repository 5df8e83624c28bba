import { deserialize, serialize } from 'node:v8';
import { checkStorable } from './storable.ts';
import type { Entry } from './store.ts';

// How an entry lies in a shared store. It holds spans of time and no dates: the store says how long the entry has
// left, so processes agree on its age even when their clocks do not. V8's format keeps dates, maps and bigints whole.

const FORMAT = 1;

type Packed<V> = [
  format: number,
  value: V,
  softTtlMs: number,
  hardTtlMs: number,
  ageWhenDroppedMs: number,
  hasOwnTtl?: true,
];

/** The store must drop the bytes after `keepMs`. */
export interface PackedEntry {
  bytes: Buffer;
  keepMs: number;
}

export function pack<V>(entry: Entry<V>, now: number): PackedEntry {
  const { value, storedAt, staleAt, expiresAt, keepUntil = expiresAt } = entry;
  checkStorable(value);
  const keepMs = Math.min(Math.max(1, Math.ceil(keepUntil - now)), Number.MAX_SAFE_INTEGER);
  const packed: Packed<V> = [FORMAT, value, staleAt - storedAt, expiresAt - storedAt, now + keepMs - storedAt];
  if (entry.hasOwnTtl) packed.push(true);
  return { bytes: serialize(packed), keepMs };
}

/** `dropAt` is when the store will drop the entry, on the store's own clock. */
export function unpack<V>(bytes: Buffer, now: number, remainingMs: number, dropAt: number | undefined): Entry<V> {
  const [format, value, softTtlMs, hardTtlMs, ageWhenDroppedMs, hasOwnTtl = false] = deserialize(bytes) as Packed<V>;
  if (format !== FORMAT) throw new Error(`The entry has format ${format}, and this release reads format ${FORMAT}`);
  const keepUntil = now + remainingMs;
  const storedAt = keepUntil - ageWhenDroppedMs;
  const version = dropAt && dropAt - ageWhenDroppedMs;
  return {
    value,
    storedAt,
    staleAt: storedAt + softTtlMs,
    expiresAt: storedAt + hardTtlMs,
    keepUntil,
    hasOwnTtl,
    version,
  };
}
