import { NOTES_KEPT_MS } from '../store.ts';

// Lua, because a check and the write that depends on it must be one step.
// KEYS are the entry, its lease, its notes, and any pieces of a big value that were sent ahead.
// A lease holds its owner, and notes are "COUNT:LAST NOTE".

const IF_HELD = `if call('GET', KEYS[2]) ~= ARGV[1] then return 0 end`;

/** Deleting the pieces makes room for the entry, which a full Redis would otherwise take on top of them. */
const TAKE_PIECES = `
  local pieces = {}
  for index = 4, #KEYS do
    pieces[index - 3] = call('GET', KEYS[index])
      or error('Redis evicted part of this value before the rest arrived. Raise its maxmemory, or cache less', 0)
    call('DEL', KEYS[index])
  end`;

/** After its packed bytes, an entry says when Redis will drop it: fifteen digits of milliseconds, and "@". */
const put = (lastPiece: string, keepMs: string) => `
  local dropAt = now + ${keepMs}
  local stamp = now > 0 and dropAt < 1e15 and string.format('%015.0f@', math.floor(dropAt)) or ''
  call('SET', KEYS[1], table.concat(pieces) .. ${lastPiece} .. stamp, 'PX', ${keepMs})`;

/** Packed bytes alone never end in "@". */
export function dropTimeOf(stored: Buffer): number | undefined {
  const end = stored.length - 1;
  return stored[end] === 0x40 ? Number(stored.toString('latin1', end - 15, end)) : undefined;
}

export const SCRIPTS = {
  set: `${TAKE_PIECES} ${put('ARGV[1]', 'ARGV[2]')}
    call('DEL', KEYS[2])
    return 1`,

  // Sent bare, a DEL of several keys is split up by a Cluster client, and later calls overtake it.
  delete: `
    return call('DEL', unpack(KEYS))`,

  // A Sentinel client sends a call again if its answer was lost, so the owner may find its own lease.
  acquire: `
    return (call('SET', KEYS[2], ARGV[1], 'NX', 'PX', ARGV[2]) or call('GET', KEYS[2]) == ARGV[1]) and 1 or 0`,

  renew: `${IF_HELD}
    return call('PEXPIRE', KEYS[2], ARGV[2])`,

  // The pieces first: if they were evicted, so was the lease, which must not pass for an invalidation.
  setIfHeld: `${TAKE_PIECES} ${IF_HELD} ${put('ARGV[2]', 'ARGV[3]')}
    return 1`,

  release: `${IF_HELD}
    call('DEL', KEYS[2])
    if ARGV[2] then
      local count = tonumber(string.match(call('GET', KEYS[3]) or '0', '^%d+'))
      call('SET', KEYS[3], (count + 1) .. ':' .. ARGV[2], 'PX', ${NOTES_KEPT_MS})
    end
    return 1`,
};
