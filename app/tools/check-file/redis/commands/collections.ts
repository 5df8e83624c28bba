import { OK } from '../resp.ts';
import { added, type Commands, type Context, command, integerOf, pairsOf, readValue, update } from './command.ts';

const hashAt = ({ keyspace }: Context, key: string) => new Map(readValue(keyspace, key, 'hash'));
const setAt = ({ keyspace }: Context, key: string) => new Set(readValue(keyspace, key, 'set'));

/** Returns how many of the fields are new. */
function setFields(context: Context, key: string, fields: [string, string][]): number {
  const before = hashAt(context, key);
  const after = new Map([...before, ...fields]);
  update(context.keyspace, key, after);
  return after.size - before.size;
}

const removing = (at: typeof hashAt | typeof setAt) =>
  command('write', -3, (context, key, ...names) => {
    const rest = at(context, key);
    const removed = names.filter((name) => rest.delete(name)).length;
    if (removed > 0) update(context.keyspace, key, rest);
    return removed;
  });

export const hashes: Commands = {
  HGET: command('read', 3, (context, key, field) => hashAt(context, key).get(field) ?? null),
  HMGET: command('read', -3, (context, key, ...fields) =>
    fields.map((field) => hashAt(context, key).get(field) ?? null),
  ),
  HGETALL: command('read', 2, hashAt),
  HKEYS: command('read', 2, (context, key) => [...hashAt(context, key).keys()]),
  HVALS: command('read', 2, (context, key) => [...hashAt(context, key).values()]),
  HLEN: command('read', 2, (context, key) => hashAt(context, key).size),
  HEXISTS: command('read', 3, (context, key, field) => Number(hashAt(context, key).has(field))),
  HSET: command('write', -4, (context, key, ...args) => setFields(context, key, pairsOf('hset', args))),
  HMSET: command('write', -4, (context, key, ...args) => {
    setFields(context, key, pairsOf('hmset', args));
    return OK;
  }),
  HSETNX: command('write', 4, (context, key, field, value) =>
    hashAt(context, key).has(field) ? 0 : setFields(context, key, [[field, value]]),
  ),
  HINCRBY: command('write', 4, (context, key, field, by) => {
    const more = integerOf(by);
    const sum = added(integerOf(hashAt(context, key).get(field) ?? '0', 'hash value is not an integer'), more);
    setFields(context, key, [[field, String(sum)]]);
    return sum;
  }),
  HDEL: removing(hashAt),
};

/** Caches keep their tags in these. */
export const sets: Commands = {
  SMEMBERS: command('read', 2, setAt),
  SISMEMBER: command('read', 3, (context, key, member) => Number(setAt(context, key).has(member))),
  SCARD: command('read', 2, (context, key) => setAt(context, key).size),
  SADD: command('write', -3, (context, key, ...members) => {
    const before = setAt(context, key);
    const after = new Set([...before, ...members]);
    if (after.size > before.size) update(context.keyspace, key, after);
    return after.size - before.size;
  }),
  SREM: removing(setAt),
};
