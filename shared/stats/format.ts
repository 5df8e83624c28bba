const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const TWO_PLACES = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
const TINY = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 1 });

/** Joins words as "a, b and c". */
export const and = new Intl.ListFormat('en-GB');
export const or = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Which of all the names something holds for, by the shorter list: " (in a)", " (not in b)", or nothing for all. */
export function onlyIn(names: string[], all: string[]): string {
  const others = all.filter((name) => !names.includes(name));
  if (others.length === 0) return '';
  return others.length < names.length ? ` (not in ${and.format(others)})` : ` (in ${and.format(names)})`;
}

export function formatNumber(value: number): string {
  const size = Math.abs(value);
  return (size >= 100 ? WHOLE : size >= 0.01 ? TWO_PLACES : TINY).format(value);
}

/** "1 caller", "2,000 callers". */
export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A measured time, rounded for reading. */
export function formatMs(ms: number): string {
  return ms < 10_000 ? `${formatNumber(ms)} ms` : `${formatNumber(Math.round(ms / 100) / 10)} s`;
}

/** An exact time, as a duration parameter takes it. */
export function formatDuration(ms: number): string {
  if (ms >= 3_600_000 && ms % 3_600_000 === 0) return `${ms / 3_600_000}h`;
  return ms >= 1000 && ms % 100 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The other way: one number and its unit. Rounded, or 16.1s would be 16100.000000000002. */
export function parseDuration(text: string): number {
  const unitMs = MS_PER_UNIT[text.replace(/^[\d. ]+/, '')] ?? Number.NaN;
  return Number((Number.parseFloat(text) * unitMs).toFixed(6));
}
