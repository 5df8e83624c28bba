import { formatNumber } from './format.ts';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

/** A duration rounded for reading, such as "1,250 ms", "2 s", "12.5 s", "3 min 20 s" or "2 h 5 min". */
export function formatDuration(ms: number): string {
  const isWholeSeconds = ms > 0 && ms % 1000 === 0;
  if (ms < 10_000 && !isWholeSeconds) return `${formatNumber(ms)} ms`;
  if (ms < 2 * MINUTE_MS) return `${formatNumber(Math.round(ms / 100) / 10)} s`;
  const seconds = Math.round(ms / 1000);
  const [count, large, small] = seconds < 3600 ? [seconds, 'min', 's'] : [Math.floor(seconds / 60), 'h', 'min'];
  return `${formatNumber(Math.floor(count / 60))} ${large}${count % 60 ? ` ${count % 60} ${small}` : ''}`;
}

/** An exact duration as a user would type it, such as "1250ms" or "200s". It is the inverse of `parseDuration`. */
export function serializeDuration(ms: number): string {
  if (ms >= HOUR_MS && ms % HOUR_MS === 0) return `${ms / HOUR_MS}h`;
  return ms >= 1000 && ms % 100 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}

/** Reads one number and its unit. The result is rounded, or 16.1s would be 16100.000000000002. */
export function parseDuration(text: string): number {
  const unitMs = MS_PER_UNIT[text.replace(/^[\d. ]+/, '')] ?? Number.NaN;
  return Number((Number.parseFloat(text) * unitMs).toFixed(6));
}
