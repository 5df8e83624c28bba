import { formatDuration, HOUR_MS } from '../../../../shared/stats/duration.ts';
import { plural } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { type Analysis, isWave } from '../incident/episodes.ts';
import type { Row } from '../log/rows.ts';
import { durationEstimate, type Estimate, guess, measuredDuration } from './estimate.ts';
import type { Kind, Kinds } from './kinds.ts';

const SAMPLE = 50_000;

interface Lives {
  /** From each time that an entry was stored to the last hit on it, and to the next miss. */
  lives: { hitMs: number; missMs: number }[];
  longestHitMs: number;
}

/** The TTL of each kind that is cached, from how long its entries lasted. `storedBy` is NaN for a miss that stored nothing. */
export function ttlsOf({ log, episodes }: Analysis, kinds: Kinds, storedBy: (row: Row) => number): Map<Kind, Estimate> {
  // An entry that a crash ended says nothing of its TTL.
  const crashes = episodes.flatMap(({ causes }) =>
    causes.filter(isWave).flatMap(({ mode, sign, from }) => (mode === 'cache-crash' || sign === 'none' ? from : [])),
  );
  const seen = new Map<Kind | undefined, Lives>(kinds.all.map((kind) => [kind, { lives: [], longestHitMs: 0 }]));
  for (const rows of log.byKey()) {
    let storedAt: number | undefined;
    let lastHitAt = -Infinity;
    for (const row of rows) {
      const [at, own] = [log.time(row), seen.get(kinds.of(row))];
      if (own && log.isHit(row)) {
        own.longestHitMs = Math.max(own.longestHitMs, at - (storedAt ?? log.time(rows[0] as number)));
        lastHitAt = at;
      }
      if (!own || !log.isMiss(row)) continue;
      const since = storedAt ?? Infinity;
      const hasExpired =
        lastHitAt > since &&
        at > since + 2 * log.timeErrorMs &&
        !crashes.some((crash) => since < crash && crash < at + 2000);
      if (hasExpired && own.lives.length < SAMPLE) own.lives.push({ hitMs: lastHitAt - since, missMs: at - since });
      if (hasExpired) storedAt = undefined;
      if (storedBy(row) > (storedAt ?? 0)) storedAt = storedBy(row);
    }
  }

  const cached = kinds.all.filter(({ role }) => role === 'hot' || role === 'cached');
  return new Map(cached.map((kind) => [kind, ttlOf(seen.get(kind) as Lives)]));
}

function ttlOf({ lives, longestHitMs }: Lives): Estimate {
  if (lives.length === 0) {
    const why = `the log never shows an entry being stored and then expiring. One was still cached after ${formatDuration(Math.round(longestHitMs))}`;
    return durationEstimate(Math.max(HOUR_MS, 2 * longestHitMs), guess(why));
  }
  // The expiry lies between the last hit and the next miss. The keys that are asked for most show it most closely.
  const closest = lives
    .toSorted((a, b) => a.missMs - a.hitMs - (b.missMs - b.hitMs))
    .slice(0, Math.max(5, lives.length / 5));
  const ttlMs = percentile(
    closest.map(({ hitMs, missMs }) => (hitMs + missMs) / 2),
    50,
  );
  return measuredDuration(
    ttlMs,
    `the time from storing an entry until its next miss, observed ${plural(lives.length, 'time')}`,
  );
}
