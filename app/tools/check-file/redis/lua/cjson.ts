import { LUA_NULL, LuaError, type LuaValue, listOf, tableOf } from './interpreter.ts';
import { numberText } from './lua-5-1.ts';

const fromUtf8 = (bytes: string) => Buffer.from(bytes, 'latin1').toString();
const toUtf8 = (text: string) => Buffer.from(text).toString('latin1');

function fromJson(value: unknown): LuaValue {
  if (value === null) return LUA_NULL;
  if (typeof value === 'string') return toUtf8(value);
  if (Array.isArray(value)) return listOf(value.map(fromJson));
  if (typeof value !== 'object') return value as number | boolean;
  return new Map(Object.entries(value).map(([key, item]) => [toUtf8(key), fromJson(item)]));
}

function decode(text: LuaValue): LuaValue {
  try {
    if (typeof text !== 'string') throw new TypeError('string expected');
    return fromJson(JSON.parse(fromUtf8(text)));
  } catch (error) {
    throw new LuaError(`cjson.decode: ${(error as Error).message}`);
  }
}

function encode(value: LuaValue): string {
  if (typeof value === 'string') return JSON.stringify(value).replaceAll('/', '\\/');
  if (typeof value === 'number') return numberText(value);
  if (!(value instanceof Map)) return typeof value === 'boolean' ? String(value) : 'null';
  const keys = [...value.keys()];
  if (keys.length > 0 && keys.every((key) => Number.isInteger(key) && Number(key) > 0))
    return `[${Array.from({ length: Math.max(...keys.map(Number)) }, (_, at) => encode(value.get(at + 1)))}]`;
  return `{${[...value].map(([key, item]) => `${encode(String(key))}:${encode(item)}`)}}`;
}

export const cjson = tableOf({ decode, encode, null: LUA_NULL });
