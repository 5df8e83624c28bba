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

/** By the depth of its prototypes, so that an object from another realm counts too. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** What an object would come back without. A property that is not enumerable is left out on purpose, as in JSON. */
function lostFrom(value: object): string | undefined {
  if (hasPrivateFields(Object.getPrototypeOf(value))) return 'its private fields';
  if (isBytes(value) || types.isBoxedPrimitive(value)) return undefined;

  const symbol = Object.getOwnPropertySymbols(value).find(
    (key) => Object.prototype.propertyIsEnumerable.call(value, key) && typeof Reflect.get(value, key) !== 'function',
  );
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
  // A Set's iterator also visits what is added meanwhile, and each object once.
  const objects = new Set<object>([[value]]);
  for (const object of objects) {
    const lost = lostFrom(object);
    if (lost) {
      const kind = object.constructor?.name || 'object';
      throw new TypeError(
        `A shared store cannot hold this ${kind}: it would lose ${lost}. Cache its data as a plain object.`,
      );
    }
    for (const part of partsOf(object)) if (typeof part === 'object' && part !== null) objects.add(part);
  }
}
