import { itemsOf, type Reply, RespError, Status, type Words } from '../resp.ts';
import { cjson } from './cjson.ts';
import { Interpreter, itemsIn, LuaError, type LuaValue, listOf, tableOf } from './interpreter.ts';
import { PRELUDE, withFloatLiterals } from './lua-5-1.ts';

export interface ScriptHost {
  call(words: Words): Reply;
  unsupported(what: string): never;
}

/** Names that Redis has, and this does not. */
const LEFT_OUT = /^(_G|bit|cmsgpack|coroutine|load|loadstring|os|server|struct)$|[. ]/;

function toLua(reply: Reply): LuaValue {
  if (typeof reply === 'string') return reply;
  if (typeof reply === 'number' || typeof reply === 'bigint') return Number(reply);
  if (reply instanceof Status) return tableOf({ ok: reply.text });
  if (reply instanceof RespError) return tableOf({ err: reply.message });
  const items = itemsOf(reply);
  return items ? listOf(items.map(toLua)) : false;
}

/** What Redis makes of a number that is out of range depends on its processor. This is what it does on x86. */
const integerOf = (number: number) => (Math.abs(number) < 2 ** 63 ? BigInt(Math.trunc(number)) : -(2n ** 63n));

function toReply(value: LuaValue): Reply {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return integerOf(value);
  if (!(value instanceof Map)) return value === true ? 1 : null;
  const [error, status] = [value.get('err'), value.get('ok')];
  if (typeof error === 'string') return new RespError(error);
  return typeof status === 'string' ? new Status(status) : itemsIn(value).map(toReply);
}

/** The Lua of a Redis. It compiles each script once. */
class ScriptRunner {
  readonly #lua = new Interpreter();
  readonly #names = new Map<string, string>();
  #host!: ScriptHost;
  /** What `redis.call` last raised. It reaches the client with its own code. */
  #raised: string | undefined;

  constructor() {
    const redis = tableOf({
      call: (...args) => {
        const reply = this.#call(args);
        if (!(reply instanceof RespError)) return toLua(reply);
        this.#raised = reply.message;
        throw new LuaError(reply.message);
      },
      pcall: (...args) => toLua(this.#call(args)),
      error_reply: (text) => tableOf({ err: String(text).includes(' ') ? text : `ERR ${String(text)}` }),
      status_reply: (text) => tableOf({ ok: text }),
      replicate_commands: () => true,
      log: () => undefined,
      ...Object.fromEntries(['DEBUG', 'VERBOSE', 'NOTICE', 'WARNING'].map((name, level) => [`LOG_${name}`, level])),
    });
    this.#lua.compile('prelude', PRELUDE, '@prelude');
    this.#lua.call('prelude', tableOf({ redis, cjson }), (name) => {
      if (LEFT_OUT.test(String(name))) this.#host.unsupported(`${String(name)} in Lua`);
      throw new LuaError(`Script attempted to access nonexistent global variable '${String(name)}'`);
    });
  }

  run(source: string, keys: string[], args: string[], host: ScriptHost): Reply {
    this.#host = host;
    if (source.startsWith('#!')) host.unsupported('scripts with flags');
    try {
      return toReply(this.#lua.call(this.#compiled(source), listOf(keys), listOf(args)));
    } catch (error) {
      if (!(error instanceof LuaError)) throw error;
      const { value } = error;
      if (value instanceof Map) return toReply(value);
      // Lua 5.1 would have dropped the fraction.
      if (String(value).includes('no integer representation')) host.unsupported('a fraction as an index in Lua');
      return new RespError(`${value === this.#raised ? '' : 'ERR '}${String(value)}`);
    }
  }

  #compiled(source: string): string {
    const name = this.#names.get(source) ?? `script${this.#names.size}`;
    // On one line with the script, whose line numbers then stay as they are.
    const header = 'local KEYS, ARGV = ...; local _ENV = environment; ';
    if (!this.#names.has(source)) this.#lua.compile(name, header + withFloatLiterals(source), '@user_script');
    this.#names.set(source, name);
    return name;
  }

  #call(args: LuaValue[]): Reply {
    if (args.length === 0) return new RespError('ERR Please specify at least one argument for this redis lib call');
    if (args.some((arg) => typeof arg !== 'string' && typeof arg !== 'number'))
      return new RespError('ERR Lua redis lib command arguments must be strings or integers');
    return this.#host.call(args.map(String) as Words);
  }
}

let runner: ScriptRunner | undefined;

/** Lua is loaded with the first script, since many modules have none. */
export function runScript(source: string, keys: string[], args: string[], host: ScriptHost): Reply {
  runner ??= new ScriptRunner();
  return runner.run(source, keys, args, host);
}
