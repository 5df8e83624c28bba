import { type Analysis, type Cause, type Episode, isHerd } from '../incident/episodes.ts';
import type { TimeRange } from '../log/access-log.ts';
import { type Row, runsOf } from '../log/rows.ts';
import type { Estimate } from './estimate.ts';
import type { Kind, Kinds } from './kinds.ts';

/** Advice runs a scenario dozens of times, and should take a minute or so. */
const MOST = { requests: 150_000, ms: 600_000 };
const LEAD_MS = 20_000;
/** With less of a warning than this, the log holds too little of the calm before. */
const SHORTEST_LEAD_MS = 2000;
const TAIL_MS = 5000;
const LONG_SILENCE_MS = 60_000;

/** The part of the log that the scenario plays again. */
export interface Window extends TimeRange {
  /** Of its worst episode. */
  cause?: Cause;
  /** For an expiry: the kinds whose entries are loaded at the start, and run out together. */
  expiring: Kind[];
  /** Replaces their TTL, if the log does not reach back a whole TTL, or that would take too long to simulate. */
  shortenedTtlMs?: number;
  /** They miss from the very start of the log. */
  startsCold?: boolean;
}

const identityOf = (cause: Cause | undefined) => cause && (isHerd(cause) ? cause.ofKey : cause.mode);

export function windowOf(
  { log, episodes }: Analysis,
  kinds: Kinds,
  worst: Episode | undefined,
  ttls: Map<Kind, Estimate>,
): Window {
  // A stray line, or a pause, must not thin the rates.
  const parts = [...runsOf(log.byTime, (row, previous) => log.time(row) - log.time(previous) < LONG_SILENCE_MS)];
  const part =
    parts.find((rows) => worst && log.time(rows.at(-1) as Row) >= worst.to) ??
    parts.reduce((a, b) => (b.length > a.length ? b : a));
  const [start, end] = [log.time(part[0] as Row), log.time(part.at(-1) as Row) + 1];
  const fits = ({ from, to }: TimeRange) => to - from <= MOST.ms && log.between(from, to).length <= MOST.requests;
  const cut = (from: number, to: number) =>
    Math.min(to, end, from + MOST.ms, log.time(log.between(from, to)[MOST.requests] ?? (part.at(-1) as Row)) + 1);
  if (!worst) return { from: start, to: Math.max(start + 1000, cut(start, end)), expiring: [] };

  const cause = worst.causes[0] as Cause;
  const around = (leadMs: number) => {
    const from = Math.max(start, cause.from - leadMs);
    return { from, to: Math.max(from + 1000, cause.from + 1000, cut(from, worst.to + TAIL_MS)), cause };
  };
  const isExpiry = cause.mode === 'hot-key' || cause.mode === 'mass-expiry';
  const kindsIn = ({ rows }: Cause) => Array.from(rows.subarray(0, 1000), kinds.of) as Kind[];
  const expiring = isExpiry ? [...new Set(worst.causes.flatMap(kindsIn))].filter((kind) => ttls.has(kind)) : [];
  const ttlMs = ttls.get(expiring[0] as Kind)?.value;
  if (ttlMs === undefined) return { ...around(LEAD_MS), expiring };

  // As many of its episodes as fit, with the first one TTL after the start. The log may begin a little after that load.
  const ofCause = episodes.filter(
    ({ causes, from }) =>
      identityOf(causes[0]) === identityOf(cause) && from - ttlMs >= start - 0.1 * ttlMs - 1000 && from <= end,
  );
  // It ends halfway to the next expiry, so that a simulated one that comes a little early or late counts the same.
  const stretchOf = (first: number, last: number) => {
    const [{ to }, next] = [ofCause[last] as Episode, ofCause[last + 1]];
    return {
      from: (ofCause[first] as Episode).from - ttlMs,
      to: Math.min(end, to + (next ? next.from - to : ttlMs) / 2),
    };
  };
  let first = ofCause.includes(worst) ? ofCause.indexOf(worst) : ofCause.length - 1;
  let last = first;
  if (first >= 0 && fits(stretchOf(first, last))) {
    while (first > 0 && fits(stretchOf(first - 1, last))) first--;
    while (last + 1 < ofCause.length && fits(stretchOf(first, last + 1))) last++;
    return { ...stretchOf(first, last), cause, expiring };
  }

  const window = around(Math.max(LEAD_MS, worst.to - worst.from + 2 * TAIL_MS));
  const shortenedTtlMs = cause.from - window.from;
  if (shortenedTtlMs < SHORTEST_LEAD_MS) return { ...window, expiring, startsCold: true };
  // It ends before the shortened TTL can run out a second time.
  return { ...window, to: Math.min(window.to, cause.from + shortenedTtlMs), expiring, shortenedTtlMs };
}
