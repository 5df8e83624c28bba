import { uniqueId } from '../../time/random.ts';
import type { RedisConnection } from './connection.ts';

// A process cannot see how far its bytes have got, since buffers on the way take megabytes at once. So a big value is
// sent in pieces, each under a key of its own. Redis's answers then show progress, and other calls get their turn.

export const PIECE_BYTES = 64 * 1024;
const PIECES_AT_ONCE = 4;

/**
 * Sends all of `bytes` but the last piece, under keys that begin with `start`. `store` is then given the last piece
 * and those keys, and returns whether it has joined them into an entry.
 */
export async function inPieces(
  redis: RedisConnection,
  start: string,
  bytes: Buffer,
  store: (lastPiece: Buffer, keys: string[]) => Promise<boolean>,
  isObsolete: () => boolean,
): Promise<boolean> {
  const id = uniqueId();
  const keys = Array.from(
    { length: Math.ceil(bytes.length / PIECE_BYTES) - 1 },
    (_, index) => `${start}${id}:${index}`,
  );
  // For a process that dies meanwhile. No piece can take longer than the timeout, unless it waits behind other calls.
  const keepMs = Math.ceil(60_000 + keys.length * redis.timeoutMs);
  const unsent = keys.entries();
  let isOver = false;

  async function sendSome(): Promise<void> {
    for (const [index, key] of unsent) {
      if (isOver || isObsolete()) return;
      await redis.command('SET', key, bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES), 'PX', keepMs);
    }
  }

  let isStored = false;
  try {
    await Promise.all(Array.from({ length: PIECES_AT_ONCE }, sendSome));
    isStored = await store(bytes.subarray(keys.length * PIECE_BYTES), keys);
    return isStored;
  } finally {
    isOver = true;
    // Redis may be full, and must not stay so because of these.
    if (!isStored) await Promise.allSettled(keys.map((key) => redis.command('DEL', key)));
  }
}
