import { Script } from 'node:vm';

// No reflection shows a #private field, so this reads the source of the class.

/** A private name that is declared, and is neither static nor a method. It may also be text in a string or a comment. */
const DECLARATION = /(?<!\.|\bstatic *)#(?=[\p{ID_Start}$_][\p{ID_Continue}$]*(?![\p{ID_Continue}$]|\s*\(| in\b))/gu;

/** For an older runtime, compilers turn a private field into an entry in a WeakMap. */
const COMPILED = [
  /\b_[a-z$]\w*\.set\(this,/i, // TypeScript
  /__privateAdd\(this,(?!\s*\w*_instances\d*\))/, // esbuild, which marks private methods with "_instances"
  /_class_?private_?field_?init\w*\(this,/i, // Babel and SWC
];

function declaresPrivateField(source: string): boolean {
  if (COMPILED.some((pattern) => pattern.test(source))) return true;
  // "%%" is harmless in a string or a comment, and an error in code. The script is only parsed, never run.
  const spoilt = source.replace(DECLARATION, '%%');
  if (spoilt === source) return false;
  try {
    // A class from a module may use `import.meta`, which a script cannot.
    new Script(`(${spoilt.replaceAll('import.meta', 'meta')})`);
    return false;
  } catch {
    return true;
  }
}

const byPrototype = new WeakMap<object, boolean>();

/** Whether the class with this prototype, or one that it extends, gives its instances a private field. */
export function hasPrivateFields(prototype: object | null): boolean {
  if (prototype === null) return false;
  const known = byPrototype.get(prototype);
  if (known !== undefined) return known;
  const owner = prototype.constructor;
  const answer =
    (typeof owner === 'function' && declaresPrivateField(Function.prototype.toString.call(owner))) ||
    hasPrivateFields(Object.getPrototypeOf(prototype));
  byPrototype.set(prototype, answer);
  return answer;
}
