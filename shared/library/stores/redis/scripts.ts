// Lua, because a check and the write that depends on it must be one step.
// KEYS are the entry, its lease, and the index: a sorted set of the store's entry keys, by last use.

const PUT = `
  local function put(packed, keepMs, maxEntries)
    redis.call('SET', KEYS[1], packed, 'PX', keepMs)
    redis.call('ZADD', KEYS[3], now, KEYS[1])
    if redis.call('PTTL', KEYS[3]) < tonumber(keepMs) then redis.call('PEXPIRE', KEYS[3], keepMs) end
    if redis.call('ZCARD', KEYS[3]) > tonumber(maxEntries) then
      redis.call('DEL', redis.call('ZPOPMIN', KEYS[3])[1])
    end
  end`;

const IF_HELD = `
  if redis.call('GET', KEYS[2]) ~= ARGV[1] then return 0 end`;

export const SCRIPTS = {
  // pcall: a Redis that is out of memory refuses the touch, and can still answer.
  get: `
    local packed = redis.call('GET', KEYS[1])
    if not packed then return nil end
    redis.pcall('ZADD', KEYS[3], 'XX', now, KEYS[1])
    return { packed, redis.call('PTTL', KEYS[1]) }`,

  set: `${PUT}
    put(ARGV[1], ARGV[2], ARGV[3])`,

  delete: `
    redis.call('DEL', KEYS[1], KEYS[2])
    redis.call('ZREM', KEYS[3], KEYS[1])`,

  acquire: `
    return redis.call('SET', KEYS[2], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0`,

  renew: `${IF_HELD}
    return redis.call('PEXPIRE', KEYS[2], ARGV[2])`,

  setIfHeld: `${IF_HELD} ${PUT}
    put(ARGV[2], ARGV[3], ARGV[4])
    return 1`,

  release: `${IF_HELD}
    return redis.call('DEL', KEYS[2])`,

  list: `
    local listed = {}
    for _, key in ipairs(redis.call('ZRANGE', KEYS[3], 0, -1)) do
      local packed = redis.call('GET', key)
      if packed then table.insert(listed, { key, packed, redis.call('PTTL', key) }) end
    end
    return listed`,

  // A thousand at a time, so that Redis is never held for long. Answers how many are left.
  clearSome: `
    local keys = redis.call('ZRANGE', KEYS[3], 0, 999)
    if #keys > 0 then
      redis.call('DEL', unpack(keys))
      redis.call('ZREM', KEYS[3], unpack(keys))
    end
    return redis.call('ZCARD', KEYS[3])`,
};
