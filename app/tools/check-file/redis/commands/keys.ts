import type { Keyspace } from '../../keyspace.ts';
import { OK, RespError, Status } from '../resp.ts';
import { type Commands, command, matchesGlob, pairsOf, typeOf } from './command.ts';

const remove = command('write', -2, ({ keyspace }, ...keys) => keys.filter((key) => keyspace.delete(key)).length);

const matching = (keyspace: Keyspace, pattern = '*', type?: string) =>
  keyspace
    .entries()
    .filter(([key, { value }]) => matchesGlob(pattern, key) && (!type || type === typeOf(value)))
    .map(([key]) => key);

export const keys: Commands = {
  DEL: remove,
  UNLINK: remove,
  EXISTS: command('read', -2, ({ keyspace }, ...names) => names.filter((key) => keyspace.get(key)).length),
  TYPE: command('read', 2, ({ keyspace }, key) => {
    const entry = keyspace.get(key);
    return new Status(entry ? typeOf(entry.value) : 'none');
  }),
  RENAME: command('write', 3, ({ keyspace }, from, to) => {
    const entry = keyspace.get(from);
    if (!entry) throw new RespError('ERR no such key');
    if (from === to) return OK;
    keyspace.delete(from);
    keyspace.set(to, entry.value, entry.expiresAt);
    return OK;
  }),
  KEYS: command('read', 2, ({ keyspace }, pattern) => matching(keyspace, pattern)),
  // COUNT is only a hint, so the first page may hold every key.
  SCAN: command('read', -2, ({ keyspace }, _cursor, ...words) => {
    const options = new Map(pairsOf('scan', words).map(([option, value]) => [option.toUpperCase(), value]));
    return ['0', matching(keyspace, options.get('MATCH'), options.get('TYPE'))];
  }),
};
