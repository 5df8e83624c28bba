import { createRequire } from 'node:module';
import { numberText } from './lua-5-1.ts';

/** A value that is neither nil nor any other, as `cjson.null` is. */
export const LUA_NULL = Symbol('null');

export type LuaTable = Map<LuaValue, LuaValue>;
/** It throws a LuaError to raise one. */
export type LuaFunction = (...args: LuaValue[]) => LuaValue;
export type LuaValue = undefined | boolean | number | string | typeof LUA_NULL | LuaTable | LuaFunction;

export class LuaError extends Error {
  constructor(readonly value: LuaValue) {
    super('A Lua error');
  }
}

export const tableOf = (fields: Record<string, LuaValue>): LuaTable => new Map(Object.entries(fields));

export const listOf = (items: LuaValue[]): LuaTable => new Map(items.map((item, at) => [at + 1, item]));

/** As `ipairs` sees it: up to its first nil. */
export function itemsIn(table: LuaTable): LuaValue[] {
  const items = [];
  while (table.has(items.length + 1)) items.push(table.get(items.length + 1));
  return items;
}

/** The part of Lua's C API that is used here. fengari has no types of its own. */
type Api<Name extends string> = Record<Name, (...args: unknown[]) => never>;
interface Fengari {
  lua: Api<`lua_${Getter | Pusher | Other}`> & Record<`LUA_${Constant}`, number>;
  lauxlib: Api<`luaL_${'newstate' | 'loadbuffer' | 'checkstack'}`>;
  lualib: Api<'luaL_openlibs'>;
}
type Getter = 'type' | 'toboolean' | 'tonumber' | 'tolstring' | 'gettop' | 'getglobal' | 'next';
type Pusher = `push${'nil' | 'boolean' | 'number' | 'string' | 'lightuserdata' | 'jsfunction'}` | 'newtable';
type Other = 'rawset' | 'setglobal' | 'settop' | 'pop' | 'pcall' | 'error';
type Constant = 'OK' | `T${'BOOLEAN' | 'NUMBER' | 'STRING' | 'TABLE' | 'LIGHTUSERDATA'}`;

function loadFengari(): Fengari {
  const require = createRequire(import.meta.url);
  // It and its settings import each other, and it must come first.
  require('fengari/src/defs.js');
  // Numbers are then written as Redis writes them, 2.0 as "2". The rest of fengari reads this when it is loaded.
  Object.assign(require('fengari/src/luaconf.js'), { LUA_COMPAT_FLOATSTRING: true, lua_number2str: numberText });
  return require('fengari');
}

const bytesOf = (text: string) => Buffer.from(text, 'latin1');

/** One Lua state, with JavaScript values on the way in and out. A string has one character for each byte. */
export class Interpreter {
  readonly #fengari = loadFengari();
  readonly #state: unknown = this.#fengari.lauxlib.luaL_newstate();

  constructor() {
    this.#fengari.lualib.luaL_openlibs(this.#state);
  }

  /** Keeps the code as a global function of this name. */
  compile(name: string, source: string, chunkName: string): void {
    const { lua, lauxlib } = this.#fengari;
    this.#demand(lauxlib.luaL_loadbuffer(this.#state, bytesOf(source), source.length, bytesOf(chunkName)));
    lua.lua_setglobal(this.#state, bytesOf(name));
  }

  call(name: string, ...args: LuaValue[]): LuaValue {
    const { lua } = this.#fengari;
    lua.lua_getglobal(this.#state, bytesOf(name));
    for (const arg of args) this.#push(this.#state, arg);
    this.#demand(lua.lua_pcall(this.#state, args.length, 1, 0));
    return this.#pop();
  }

  #demand(status: number): void {
    if (status !== this.#fengari.lua.LUA_OK) throw new LuaError(this.#pop());
  }

  #pop(): LuaValue {
    const value = this.#read(this.#state, 1);
    this.#fengari.lua.lua_settop(this.#state, 0);
    return value;
  }

  #push(state: unknown, value: LuaValue): void {
    const { lua, lauxlib } = this.#fengari;
    lauxlib.luaL_checkstack(state, 3, null);
    if (value === undefined) lua.lua_pushnil(state);
    else if (value === LUA_NULL) lua.lua_pushlightuserdata(state, value);
    else if (typeof value === 'boolean') lua.lua_pushboolean(state, value);
    else if (typeof value === 'number') lua.lua_pushnumber(state, value);
    else if (typeof value === 'string') lua.lua_pushstring(state, bytesOf(value));
    else if (typeof value === 'function') lua.lua_pushjsfunction(state, (own: unknown) => this.#serve(own, value));
    else {
      lua.lua_newtable(state);
      for (const [key, item] of value) {
        this.#push(state, key);
        this.#push(state, item);
        lua.lua_rawset(state, -3);
      }
    }
  }

  #serve(state: unknown, serve: LuaFunction): number {
    const { lua } = this.#fengari;
    const args = Array.from({ length: lua.lua_gettop(state) }, (_, at) => this.#read(state, at + 1));
    try {
      this.#push(state, serve(...args));
      return 1;
    } catch (error) {
      if (!(error instanceof LuaError)) throw error;
      this.#push(state, error.value);
      return lua.lua_error(state);
    }
  }

  #read(state: unknown, index: number): LuaValue {
    const { lua, lauxlib } = this.#fengari;
    const type: number = lua.lua_type(state, index);
    if (type === lua.LUA_TBOOLEAN) return lua.lua_toboolean(state, index);
    if (type === lua.LUA_TNUMBER) return lua.lua_tonumber(state, index);
    if (type === lua.LUA_TSTRING) return Buffer.from(lua.lua_tolstring(state, index)).toString('latin1');
    if (type === lua.LUA_TLIGHTUSERDATA) return LUA_NULL;
    if (type !== lua.LUA_TTABLE) return undefined;
    const table: LuaTable = new Map();
    lauxlib.luaL_checkstack(state, 3, null);
    for (lua.lua_pushnil(state); lua.lua_next(state, index); lua.lua_pop(state, 1)) {
      const top: number = lua.lua_gettop(state);
      table.set(this.#read(state, top - 1), this.#read(state, top));
    }
    return table;
  }
}
