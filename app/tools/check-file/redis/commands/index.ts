import type { Words } from '../resp.ts';
import { hashes, sets } from './collections.ts';
import type { Command } from './command.ts';
import { expiry } from './expiry.ts';
import { handshake } from './handshake.ts';
import { keys } from './keys.ts';
import { pubSub } from './pub-sub.ts';
import { scripts } from './scripts.ts';
import { strings } from './strings.ts';
import { transactions } from './transactions.ts';

/** By their names, in upper case. */
export const commands: ReadonlyMap<string, Command> = new Map(
  [strings, keys, expiry, hashes, sets, transactions, scripts, pubSub, handshake].flatMap(Object.entries),
);

const HAS_SUBCOMMANDS = /^(CLIENT|CLUSTER|CONFIG|FUNCTION|OBJECT|PUBSUB|SCRIPT|SENTINEL)$/i;

export const nameOf = (words: Words) =>
  (HAS_SUBCOMMANDS.test(words[0]) ? words.slice(0, 2).join(' ') : words[0]).toUpperCase();
