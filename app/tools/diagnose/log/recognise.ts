import type { Condition, Dialect, Exception } from './dialects/dialect.ts';
import { DIALECTS } from './dialects/index.ts';
import type { FieldIndex } from './field-index.ts';
import type { LogEntry } from './shapes/entry.ts';

/** Each name of a condition as a list of its own, which an index can remember. */
const testsByCondition = new Map<Condition, [names: string[], expected: boolean | RegExp][]>();

function holds(condition: Condition, entry: LogEntry, index: FieldIndex): boolean {
  let tests = testsByCondition.get(condition);
  if (!tests) {
    tests = Object.entries(condition).map(([name, expected]) => [[name], expected]);
    testsByCondition.set(condition, tests);
  }
  return tests.every(([names, expected]) => {
    const field = index.find(entry, names);
    if (typeof expected === 'boolean') return expected === (field !== undefined);
    return field !== undefined && expected.test(String(field.value));
  });
}

export function dialectOf(entry: LogEntry, index: FieldIndex): Dialect {
  const recognises = ({ shape = entry.shape, signs }: Dialect) =>
    shape === entry.shape && (!signs || signs.some((sign) => holds(sign, entry, index)));
  return DIALECTS.find(recognises) as Dialect;
}

/** All that a dialect's exceptions say of an entry. */
export function exceptionsFor(entry: LogEntry, { exceptions = [] }: Dialect, index: FieldIndex): Partial<Exception> {
  return Object.assign({}, ...exceptions.filter(({ when }) => holds(when, entry, index)).reverse());
}
