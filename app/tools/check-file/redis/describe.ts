import type { Execution } from './command-executor.ts';
import { itemsOf, type Reply, RespError, Status, type Words } from './resp.ts';

const LONGEST_WORD = 28;
const MOST_ITEMS = 8;

/** Takes out of a text what people need not read. */
type Plain = (text: string) => string;

function describeWord(bytes: string, plain: Plain): string {
  const text = plain(Buffer.from(bytes, 'latin1').toString());
  if (/[\p{Cc}\ufffd]/u.test(text)) return `(${bytes.length} bytes)`;
  return text.length > LONGEST_WORD ? `${text.slice(0, LONGEST_WORD)}…` : text || '""';
}

const abridged = (items: string[]) => (items.length > MOST_ITEMS ? [...items.slice(0, MOST_ITEMS), '…'] : items);

/** A script is too long to show, so its keys and arguments stand for it. */
export function describeCommand([name, ...args]: Words, plain: Plain): string {
  const shown = /^EVAL/i.test(name) ? ['…', ...args.slice(2)] : args;
  const words = shown.map((arg) => (arg === '…' ? arg : describeWord(arg, plain)));
  return [name.toUpperCase(), ...abridged(words)].join(' ');
}

export function describeReply(reply: Reply, plain: Plain): string {
  if (typeof reply === 'string') return describeWord(reply, plain);
  if (typeof reply === 'number' || typeof reply === 'bigint') return String(reply);
  if (reply instanceof Status) return reply.text;
  if (reply instanceof RespError) return `the error "${reply.message}"`;
  const items = itemsOf(reply)?.map((item) => describeReply(item, plain));
  return items ? `[${abridged(items).join(', ')}]` : 'nil';
}

export function describeExecution(words: Words, { reply, calls }: Execution, plain: Plain): string {
  const ran = abridged(calls.map((call) => describeCommand(call, plain))).join('; ');
  const sent = ran ? `${words[0].toUpperCase()}, whose script runs ${ran}` : describeCommand(words, plain);
  return reply === undefined ? sent : `${sent} → ${describeReply(reply, plain)}`;
}
