const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const TWO_PLACES = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
const TINY = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 1 });

/** Joins words as "a, b and c". */
export const and = new Intl.ListFormat('en-GB');
export const or = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Says which of `all` something applies to, by the shorter list: " (in a)", " (except in b)", or nothing if it applies to all. */
export function onlyIn(names: string[], all: string[]): string {
  const others = all.filter((name) => !names.includes(name));
  if (others.length === 0) return '';
  return others.length < names.length ? ` (except in ${and.format(others)})` : ` (in ${and.format(names)})`;
}

export function formatNumber(value: number): string {
  const size = Math.abs(value);
  return (size >= 100 ? WHOLE : size >= 0.01 ? TWO_PLACES : TINY).format(value);
}

/** "1 caller", "2,000 callers". */
export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
