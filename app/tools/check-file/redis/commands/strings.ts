import type { Keyspace } from '../../keyspace.ts';
import { OK } from '../resp.ts';
import {
  added,
  type Commands,
  type Context,
  command,
  integerOf,
  pairsOf,
  readValue,
  syntaxError,
  update,
} from './command.ts';
import { type ExpiryUnit, expire, invalidExpiry, isUnit, momentOf } from './expiry.ts';

const EXPIRIES = ['EX', 'PX', 'EXAT', 'PXAT'];
const COMPARISONS = ['IFEQ', 'IFNE'];

/** The option that was given of each group, with its argument. Two of one group do not go together. */
function optionsOf({ unsupported }: Context, words: string[], ...groups: string[][]) {
  const given: ([option: string, argument: string] | undefined)[] = [];
  for (let at = 0; at < words.length; at++) {
    const option = (words[at] as string).toUpperCase();
    if (/^IFD(EQ|NE)$/.test(option)) unsupported(`the option ${option}`);
    const group = groups.findIndex((options) => options.includes(option));
    const argument = isUnit(option) || COMPARISONS.includes(option) ? words[++at] : '';
    if (group < 0 || argument === undefined || (given[group]?.[0] ?? option) !== option) throw syntaxError();
    given[group] = [option, argument];
  }
  return given;
}

/** Unlike EXPIRE, these commands refuse a time that is not above 0. */
function expiryOf(keyspace: Keyspace, name: string, unit: ExpiryUnit, amount: string): number {
  if (integerOf(amount) <= 0) throw invalidExpiry(name);
  return momentOf(keyspace, name, unit, amount);
}

function holds(keyspace: Keyspace, key: string, [condition, value]: [string?, string?] = []): boolean {
  if (condition === undefined) return true;
  if (COMPARISONS.includes(condition)) return (readValue(keyspace, key, 'string') === value) === (condition === 'IFEQ');
  return Boolean(keyspace.get(key)) === (condition === 'XX');
}

function set(context: Context, key: string, value: string, ...words: string[]) {
  const { keyspace } = context;
  const [condition, get, life] = optionsOf(
    context,
    words,
    ['NX', 'XX', ...COMPARISONS],
    ['GET'],
    [...EXPIRIES, 'KEEPTTL'],
  );
  const kept = life ? keyspace.get(key)?.expiresAt : undefined;
  const expiresAt = life && isUnit(life[0]) ? expiryOf(keyspace, 'set', life[0], life[1]) : kept;
  const old = get && (readValue(keyspace, key, 'string') ?? null);
  if (!holds(keyspace, key, condition)) return old ?? null;
  keyspace.set(key, value, expiresAt ?? Infinity);
  return get ? old : OK;
}

const setFor = (name: string, unit: ExpiryUnit) =>
  command('write', 4, ({ keyspace }, key, amount, value) => {
    keyspace.set(key, value, expiryOf(keyspace, name, unit, amount));
    return OK;
  });

function increment({ keyspace }: Context, key: string, by: bigint): bigint {
  const sum = added(integerOf(readValue(keyspace, key, 'string') ?? '0'), by);
  update(keyspace, key, String(sum));
  return sum;
}

function deleteIf(context: Context, key: string, ...words: string[]): number {
  const [condition] = optionsOf(context, words, COMPARISONS);
  return Number(holds(context.keyspace, key, condition) && context.keyspace.delete(key));
}

export const strings: Commands = {
  GET: command('read', 2, ({ keyspace }, key) => readValue(keyspace, key, 'string') ?? null),
  MGET: command('read', -2, ({ keyspace }, ...keys) =>
    keys.map((key) => keyspace.get(key)?.value).map((value) => (typeof value === 'string' ? value : null)),
  ),
  STRLEN: command('read', 2, ({ keyspace }, key) => readValue(keyspace, key, 'string')?.length ?? 0),
  SET: command('write', -3, set),
  SETNX: command('write', 3, (context, key, value) => (set(context, key, value, 'NX') ? 1 : 0)),
  SETEX: setFor('setex', 'EX'),
  PSETEX: setFor('psetex', 'PX'),
  GETSET: command('write', 3, (context, key, value) => set(context, key, value, 'GET')),
  GETDEL: command('write', 2, ({ keyspace }, key) => {
    const value = readValue(keyspace, key, 'string') ?? null;
    keyspace.delete(key);
    return value;
  }),
  GETEX: command('write', -2, (context, key, ...words) => {
    const { keyspace } = context;
    const [life] = optionsOf(context, words, [...EXPIRIES, 'PERSIST']);
    const value = readValue(keyspace, key, 'string') ?? null;
    if (value === null || !life) return value;
    const moment = isUnit(life[0]) ? expiryOf(keyspace, 'getex', life[0], life[1]) : Infinity;
    if (moment < Infinity || keyspace.get(key)?.expiresAt !== Infinity) expire(keyspace, key, moment);
    return value;
  }),
  MSET: command('write', -3, ({ keyspace }, ...args) => {
    for (const [key, value] of pairsOf('mset', args)) keyspace.set(key, value, Infinity);
    return OK;
  }),
  MSETNX: command('write', -3, ({ keyspace }, ...args) => {
    const pairs = pairsOf('msetnx', args);
    if (pairs.some(([key]) => keyspace.get(key))) return 0;
    for (const [key, value] of pairs) keyspace.set(key, value, Infinity);
    return 1;
  }),
  APPEND: command('write', 3, ({ keyspace }, key, more) => {
    const value = (readValue(keyspace, key, 'string') ?? '') + more;
    update(keyspace, key, value);
    return value.length;
  }),
  INCR: command('write', 2, (context, key) => increment(context, key, 1n)),
  DECR: command('write', 2, (context, key) => increment(context, key, -1n)),
  INCRBY: command('write', 3, (context, key, by) => increment(context, key, integerOf(by))),
  DECRBY: command('write', 3, (context, key, by) => increment(context, key, -integerOf(by))),
  // The first is of Redis 8.4, and the second of Valkey.
  DELEX: command('write', -2, deleteIf),
  DELIFEQ: command('write', 3, (context, key, value) => deleteIf(context, key, 'IFEQ', value)),
};
