import type { Report } from './report.ts';

/** Each caveat once, with the variants that it is about, unless that is all of them. */
export function caveatsOf({ variants }: Report): string[] {
  const holders = new Map<string, string[]>();
  for (const { variant, caveat } of variants)
    if (caveat) holders.set(caveat, [...(holders.get(caveat) ?? []), variant]);
  return Array.from(holders, ([caveat, names]) =>
    names.length === variants.length ? caveat : `${names.join(', ')}: ${caveat}`,
  );
}
