import { isGroup, type Path } from './patch.ts';

/** Each key that a change sets, with its value as it was written. */
export function keysSetBy(set: unknown, path: Path = []): [key: string, value: unknown][] {
  // A ramp or a spread of costs is one value.
  const isOneValue = !isGroup(set) || (path.length === 3 && ['rps', 'cost'].includes(String(path[2])));
  if (isOneValue || Object.keys(set).length === 0) return [[path.join('.'), set]];
  return Object.entries(set).flatMap(([name, member]) => keysSetBy(member, [...path, name]));
}

/** A value of `keysSetBy`, as words. */
export function valueText(value: unknown): string {
  if (value === null) return 'none';
  if (!isGroup(value)) return String(value);
  const members = Object.entries(value).map(([name, member]) => `${name}: ${valueText(member)}`);
  return members.length > 0 ? `{ ${members.join(', ')} }` : 'its defaults';
}
