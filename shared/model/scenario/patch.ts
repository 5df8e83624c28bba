export type Path = (string | number)[];

/** A deep partial of T, where null removes a key. */
export type Patch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [Key in keyof T]?: Patch<T[Key]> | null }
    : T;

export const isGroup = (written: unknown): written is Record<string, unknown> =>
  typeof written === 'object' && written !== null && !Array.isArray(written);

/** As in RFC 7386: groups of keys merge, null removes, and anything else replaces. */
export function patched(base: unknown, patch: unknown): unknown {
  if (!isGroup(patch)) return patch;
  const merged = new Map(isGroup(base) ? Object.entries(base) : []);
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) merged.delete(key);
    else if (change !== undefined) merged.set(key, patched(merged.get(key), change));
  }
  return Object.fromEntries(merged);
}

/** Combines two patches into one. Unlike `patched`, it keeps each null, since the result is still a patch. */
export function combined(first: object, second: object): Record<string, unknown> {
  const merged = new Map(Object.entries(first));
  for (const [key, change] of Object.entries(second)) {
    const earlier = merged.get(key);
    merged.set(key, isGroup(earlier) && isGroup(change) ? combined(earlier, change) : change);
  }
  return Object.fromEntries(merged);
}

/** A copy with one value replaced. Where the path leads into a list, its step is a position. Undefined removes. */
export function withValue(base: unknown, [step, ...rest]: Path, replacement: unknown): unknown {
  if (step === undefined) return replacement;
  const members = new Map(typeof base === 'object' && base !== null ? Object.entries(base) : []);
  const member = withValue(members.get(String(step)), rest, replacement);
  if (member === undefined) members.delete(String(step));
  else members.set(String(step), member);
  return Array.isArray(base) ? [...members.values()] : Object.fromEntries(members);
}
