import type { Keyspace } from '../../keyspace.ts';
import { type Reply, RespError, type Words } from '../resp.ts';
import type { Session } from '../session.ts';

/** What a command may use. */
export interface Context {
  keyspace: Keyspace;
  session: Session;
  sessions: ReadonlySet<Session>;
  /** By their SHA-1. */
  scripts: Map<string, string>;
  /** Runs another command as a part of this one. */
  call(words: Words, from: 'script' | 'transaction'): Reply;
  /** Ends the check. To go on with a wrong reply would give a wrong verdict. */
  unsupported(what: string): never;
}

export interface Command {
  /** A `session` command concerns only the connection. A `script` may write, and the replica finds out when it does. */
  kind: 'read' | 'write' | 'script' | 'transaction' | 'subscription' | 'session';
  /** As in Redis: the number of words, the name included. If it is negative, there may be more. */
  arity: number;
  /** It throws an ErrorReply to fail, and returns undefined if it has sent its replies itself. */
  run(context: Context, ...args: string[]): Reply | undefined;
}

export type Commands = Record<string, Command>;

export const command = (kind: Command['kind'], arity: number, run: Command['run']): Command => ({ kind, arity, run });

export const syntaxError = () => new RespError('ERR syntax error');

export const wrongArity = (name: string) => new RespError(`ERR wrong number of arguments for '${name}' command`);

export const fitsInteger = (number: bigint) => BigInt.asIntN(64, number) === number;

export function integerOf(text: string, problem = 'value is not an integer or out of range'): bigint {
  if (!/^(0|-?[1-9]\d*)$/.test(text) || !fitsInteger(BigInt(text))) throw new RespError(`ERR ${problem}`);
  return BigInt(text);
}

export function added(number: bigint, more: bigint): bigint {
  if (!fitsInteger(number + more)) throw new RespError('ERR increment or decrement would overflow');
  return number + more;
}

export function pairsOf(name: string, args: string[]): [string, string][] {
  if (args.length % 2 !== 0) throw wrongArity(name);
  return args.flatMap((first, at) => (at % 2 === 0 ? [[first, args[at + 1]] as [string, string]] : []));
}

interface Values {
  string: string;
  hash: ReadonlyMap<string, string>;
  set: ReadonlySet<string>;
}

export const typeOf = (value: unknown): keyof Values =>
  value instanceof Map ? 'hash' : value instanceof Set ? 'set' : 'string';

export function readValue<Type extends keyof Values>(
  keyspace: Keyspace,
  key: string,
  type: Type,
): Values[Type] | undefined {
  const entry = keyspace.get(key);
  if (entry && typeOf(entry.value) !== type)
    throw new RespError('WRONGTYPE Operation against a key holding the wrong kind of value');
  return entry?.value as Values[Type] | undefined;
}

/** Keeps the key's expiry. A hash or a set that is empty does not exist. */
export function update(keyspace: Keyspace, key: string, value: Values[keyof Values]): void {
  if (typeof value !== 'string' && value.size === 0) keyspace.delete(key);
  else keyspace.set(key, value, keyspace.get(key)?.expiresAt ?? Infinity);
}

const GLOB_PART = /\\(.)|\[(\^?)((?:\\.|[^\]\\])*)\]|./gs;
const escaped = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;

export function matchesGlob(pattern: string, text: string): boolean {
  const source = pattern.replace(GLOB_PART, (part, literal?: string, not?: string, members?: string) => {
    if (members !== undefined)
      return `[${not}${members.replace(/\\(.)|[^-]/gs, (member, own = member) => escaped(own))}]`;
    return part === '*' ? '.*' : part === '?' ? '.' : escaped(literal ?? part);
  });
  return new RegExp(`^${source}$`, 's').test(text);
}
