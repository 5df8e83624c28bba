import type { Keyspace } from '../../keyspace.ts';
import { RespError } from '../resp.ts';
import { type Commands, command, fitsInteger, integerOf } from './command.ts';

/** The four ways to give an expiry, by the names of SET's options. */
const UNITS = {
  EX: { ms: 1000, isRelative: true },
  PX: { ms: 1, isRelative: true },
  EXAT: { ms: 1000, isRelative: false },
  PXAT: { ms: 1, isRelative: false },
};

export type ExpiryUnit = keyof typeof UNITS;

export const isUnit = (word: string): word is ExpiryUnit => Object.hasOwn(UNITS, word);

export const invalidExpiry = (name: string) => new RespError(`ERR invalid expire time in '${name}' command`);

export function momentOf(keyspace: Keyspace, name: string, unit: ExpiryUnit, amount: string): number {
  const { ms, isRelative } = UNITS[unit];
  const moment = integerOf(amount) * BigInt(ms) + BigInt(isRelative ? keyspace.now() : 0);
  if (!fitsInteger(moment)) throw invalidExpiry(name);
  return Number(moment);
}

/** A moment that has passed deletes the key. */
export function expire(keyspace: Keyspace, key: string, moment: number): void {
  if (moment <= keyspace.now()) keyspace.delete(key);
  else keyspace.set(key, keyspace.get(key)?.value, moment);
}

const CONDITIONS: Record<string, (current: number, wanted: number) => boolean> = {
  NX: (current) => current === Infinity,
  XX: (current) => current < Infinity,
  GT: (current, wanted) => wanted > current,
  LT: (current, wanted) => wanted < current,
};

const expireCommand = (name: string, unit: ExpiryUnit) =>
  command('write', -3, ({ keyspace }, key, amount, ...options) => {
    const unknown = options.find((option) => !CONDITIONS[option.toUpperCase()]);
    if (unknown !== undefined) throw new RespError(`ERR Unsupported option ${unknown}`);
    const conditions = new Set(options.map((option) => option.toUpperCase()));
    if (conditions.has('NX') && conditions.size > 1)
      throw new RespError('ERR NX and XX, GT or LT options at the same time are not compatible');
    if (conditions.has('GT') && conditions.has('LT'))
      throw new RespError('ERR GT and LT options at the same time are not compatible');

    const moment = momentOf(keyspace, name, unit, amount);
    const entry = keyspace.get(key);
    if (!entry || ![...conditions].every((each) => CONDITIONS[each]?.(entry.expiresAt, moment))) return 0;
    expire(keyspace, key, moment);
    return 1;
  });

const ttlCommand = (unit: ExpiryUnit) =>
  command('read', 2, ({ keyspace }, key) => {
    const { ms, isRelative } = UNITS[unit];
    const entry = keyspace.get(key);
    if (!entry) return -2;
    return entry.expiresAt === Infinity ? -1 : Math.round((entry.expiresAt - (isRelative ? keyspace.now() : 0)) / ms);
  });

export const expiry: Commands = {
  EXPIRE: expireCommand('expire', 'EX'),
  PEXPIRE: expireCommand('pexpire', 'PX'),
  EXPIREAT: expireCommand('expireat', 'EXAT'),
  PEXPIREAT: expireCommand('pexpireat', 'PXAT'),
  TTL: ttlCommand('EX'),
  PTTL: ttlCommand('PX'),
  EXPIRETIME: ttlCommand('EXAT'),
  PEXPIRETIME: ttlCommand('PXAT'),
  PERSIST: command('write', 2, ({ keyspace }, key) => {
    if ((keyspace.get(key)?.expiresAt ?? Infinity) === Infinity) return 0;
    expire(keyspace, key, Infinity);
    return 1;
  }),
  TIME: command('read', 1, ({ keyspace }) =>
    [Math.floor(keyspace.now() / 1000), (keyspace.now() % 1000) * 1000].map(String),
  ),
};
