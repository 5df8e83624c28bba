import { EventEmitter } from 'node:events';
import { types } from 'node:util';
import { hasPrivateFields } from './private-fields.ts';

const isBytes = (value: object) => types.isAnyArrayBuffer(value) || ArrayBuffer.isView(value);

/** V8's format keeps the content of these, which is in no property, and none of their properties. */
const isBuiltIn = (value: object) =>
  types.isDate(value) ||
  types.isRegExp(value) ||
  types.isMap(value) ||
  types.isSet(value) ||
  types.isNativeError(value);

const KEPT_OF_AN_ERROR = ['message', 'stack', 'cause'];

const EMITTER_SETTINGS = Object.getOwnPropertySymbols(new EventEmitter());

function holdsData(value: object, key: symbol): boolean {
  const isListed = Object.prototype.propertyIsEnumerable.call(value, key);
  return isListed && typeof Reflect.get(value, key) !== 'function' && !EMITTER_SETTINGS.includes(key);
}

/** By the depth of its prototypes, so that an object from another realm counts too. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** What an object would come back without. A property that is not enumerable is left out on purpose, as in JSON. */
function lostFrom(value: object): string | undefined {
  if (hasPrivateFields(Object.getPrototypeOf(value))) return 'its private fields';
  if (isBytes(value) || types.isBoxedPrimitive(value)) return undefined;

  const symbol = Object.getOwnPropertySymbols(value).find((key) => holdsData(value, key));
  if (symbol) return `its property ${String(symbol)}`;
  if (Array.isArray(value) || isPlain(value)) return undefined;

  const names = Object.keys(value);
  if (!isBuiltIn(value)) return names.length === 0 ? 'its content, and come back as {}' : undefined;
  const name = names.find((key) => !(types.isNativeError(value) && KEPT_OF_AN_ERROR.includes(key)));
  return name && `its property ${JSON.stringify(name)}`;
}

function partsOf(value: object): Iterable<unknown> {
  if (isBytes(value)) return [];
  if (types.isMap(value) || types.isSet(value)) return value;
  return types.isNativeError(value) ? [value.cause] : Object.values(value);
}

/** V8 encodes what it can of an object, and says nothing of the rest. This refuses such an object, however deep. */
export function checkStorable(value: unknown): void {
  const whole = [value];
  // A Set's iterator also visits what is added meanwhile, and each object once.
  const objects = new Set<object>([whole]);
  for (const object of objects) {
    const parts = [...partsOf(object)];
    const lost = lostFrom(object) ?? (parts.some((part) => typeof part === 'function') && 'a function');
    if (lost) {
      const kind = object === whole ? 'value' : object.constructor?.name || 'object';
      throw new TypeError(
        `A shared store cannot hold this ${kind}: it would lose ${lost}. Cache its data as a plain object.`,
      );
    }
    for (const part of parts) if (typeof part === 'object' && part !== null) objects.add(part);
  }
}
