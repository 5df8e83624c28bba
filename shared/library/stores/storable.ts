import { types } from 'node:util';

/** V8's format keeps these whole, although their content is in no property. */
const isKeptWhole = (value: object) =>
  types.isDate(value) ||
  types.isRegExp(value) ||
  types.isBoxedPrimitive(value) ||
  types.isAnyArrayBuffer(value) ||
  ArrayBuffer.isView(value);

/** By the depth of its prototypes, so that an object from another realm counts too. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function partsOf(value: object): Iterable<unknown> {
  if (isKeptWhole(value)) return [];
  if (types.isMap(value) || types.isSet(value)) return value;
  if (types.isNativeError(value)) return [value.cause];
  const parts = Object.values(value);
  if (parts.length > 0 || Array.isArray(value) || isPlain(value)) return parts;
  const kind = value.constructor?.name || 'object';
  throw new TypeError(`A shared store cannot hold this ${kind}: it would come back as {}. Cache its plain data`);
}

/**
 * V8 encodes an instance as its public fields, and says nothing if it has none: a URL, Headers, a Response, or a
 * class whose fields are all private. This refuses a value that holds one, however deep.
 */
export function checkStorable(value: unknown): void {
  // A Set's iterator also visits what is added meanwhile, and each object once.
  const objects = new Set<object>([[value]]);
  for (const object of objects) {
    for (const part of partsOf(object)) if (typeof part === 'object' && part !== null) objects.add(part);
  }
}
