export type FieldValue = string | number | boolean;

/** How an entry is laid out. Several servers write the same shape. */
export type Shape = 'json' | 'table' | 'w3c' | 'logfmt' | 'combined' | 'squid' | 'elb' | 'envoy';

/** One line, row or object of a log: its values, under the names that it gives them. */
export interface LogEntry {
  shape: Shape;
  /** A nested name has dots. A value that says nothing is left out. */
  fields: Map<string, FieldValue>;
}

/** Called for each entry. `entry` is undefined for text that has no known shape. */
export type OnEntry = (entry: LogEntry | undefined, text: string) => void;

/** Longer than any request line that a server accepts. It keeps a file with no line ends from filling memory. */
export const MAX_ENTRY_LENGTH = 65_536;
const MAX_DEPTH = 8;

const isPlain = (value: unknown): value is FieldValue =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

function add(fields: LogEntry['fields'], name: string, value: unknown, depth: number): void {
  if (isPlain(value)) {
    if (value !== '' && value !== '-' && !fields.has(name)) fields.set(name, value);
  } else if (Array.isArray(value)) {
    // Go's servers log each header as a list.
    if (value.every(isPlain)) add(fields, name, value.join(', '), depth);
  } else if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
    for (const [key, inner] of Object.entries(value)) add(fields, `${name}.${key}`, inner, depth + 1);
  }
}

/** Of two values with one name, the first counts. */
export function entryOf(shape: Shape, named: Iterable<readonly [string, unknown]>): LogEntry {
  const fields = new Map<string, FieldValue>();
  for (const [name, value] of named) add(fields, name, value, 0);
  return { shape, fields };
}
