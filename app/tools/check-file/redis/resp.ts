// RESP, the protocol of Redis. Every string here has one character for each byte, so that any value stays whole.

/** A command's name and arguments. */
export type Words = [name: string, ...args: string[]];

export class Status {
  constructor(readonly text: string) {}
}

/** Its message starts with a code, such as ERR or WRONGTYPE. */
export class RespError extends Error {}

/** A message of publish/subscribe, which answers no command. */
export class Push {
  constructor(readonly items: Reply[]) {}
}

/** What EXEC answers when a watched key has changed. */
export const NULL_ARRAY = Symbol('null array');

export const OK = new Status('OK');

export type Reply =
  | string
  | number
  | bigint
  | null
  | typeof NULL_ARRAY
  | Status
  | RespError
  | Push
  | Reply[]
  | ReadonlySet<string>
  | ReadonlyMap<string, Reply>;

/** The items of a reply that has several, with a map's keys and values in turn. */
export function itemsOf(reply: Reply): Reply[] | undefined {
  if (reply instanceof Push) return reply.items;
  if (reply instanceof Map) return [...reply].flat();
  return reply instanceof Set || Array.isArray(reply) ? [...reply] : undefined;
}

export function encode(reply: Reply, protocol: 2 | 3): string {
  if (typeof reply === 'string') return `$${reply.length}\r\n${reply}\r\n`;
  if (typeof reply === 'number' || typeof reply === 'bigint') return `:${reply}\r\n`;
  if (reply instanceof Status) return `+${reply.text}\r\n`;
  if (reply instanceof RespError) return `-${reply.message.replace(/[\r\n]/g, ' ')}\r\n`;
  const items = itemsOf(reply);
  if (!items) return protocol === 3 ? '_\r\n' : reply === null ? '$-1\r\n' : '*-1\r\n';
  const body = items.map((item) => encode(item, protocol)).join('');
  if (protocol === 2 || Array.isArray(reply)) return `*${items.length}\r\n${body}`;
  return `${reply instanceof Map ? `%${reply.size}` : `${reply instanceof Push ? '>' : '~'}${items.length}`}\r\n${body}`;
}

/** Cuts what a client writes into commands, each of which is an array of strings. */
export class CommandReader {
  #unread = '';

  read(bytes: string): Words[] {
    this.#unread += bytes;
    const commands: Words[] = [];
    for (let words = this.#next(); words; words = this.#next()) commands.push(words);
    return commands;
  }

  /** Undefined until the whole command is there. */
  #next(): Words | undefined {
    const unread = this.#unread;
    let at = 0;
    function length(): number {
      const end = unread.indexOf('\r\n', at);
      const digits = end < 0 ? Infinity : Number(unread.slice(at + 1, end));
      at = end + 2;
      return digits;
    }
    const words: string[] = [];
    for (const count = length(); words.length < count; ) {
      const size = length();
      if (at + size + 2 > unread.length) return undefined;
      words.push(unread.slice(at, at + size));
      at += size + 2;
    }
    if (words.length === 0) return undefined;
    this.#unread = unread.slice(at);
    return words as Words;
  }
}
