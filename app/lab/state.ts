import type { Entry } from '../../shared/library/stores/store.ts';
import { histogram, roundStep } from '../../shared/stats/histogram.ts';
import type { Lab } from './lab.ts';
import type { EntryState, StateReply } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';

export async function describeState(lab: Lab): Promise<StateReply> {
  const { clock, settings } = lab.environment;
  const stored = await lab.store.entries();
  const now = clock.now();
  const newestFirst = stored
    .filter(([, entry]) => now < entry.expiresAt + LAB_LIMITS.keepExpiredMs)
    .sort(([, a], [, b]) => b.storedAt - a.storedAt);
  const timeLeft = newestFirst.map(([, entry]) => entry.expiresAt - now).filter((ms) => ms > 0);
  const longestTtl = settings.ttl * (1 + settings.jitter);
  const bins = histogram(
    timeLeft,
    roundStep(
      timeLeft.reduce((a, b) => Math.max(a, b), longestTtl),
      5,
    ),
  );

  return {
    lab: lab.name,
    entries: Object.fromEntries(
      newestFirst.slice(0, LAB_LIMITS.listedEntries).map(([key, entry]) => [key, describe(entry, now, settings.ttl)]),
    ),
    entry_count: newestFirst.length,
    inflight_keys: lab.meter.busyKeys,
    expiry_histogram: bins
      .filter(({ count }) => count > 0)
      .map(({ from, to, count }) => ({ from_ms: from, to_ms: to, count })),
    ttl_base_ms: settings.ttl,
    jitter_pct: lab.jitterPercent,
    soft_fraction: settings.soft_fraction,
    pool: settings.pool,
  };
}

function describe(entry: Entry<string>, now: number, baseTtlMs: number): EntryState {
  const hardTtlMs = Math.round(entry.expiresAt - entry.storedAt);
  return {
    age_ms: Math.max(0, Math.round(now - entry.storedAt)),
    soft_ttl_ms: Math.round(entry.staleAt - entry.storedAt),
    hard_ttl_ms: hardTtlMs,
    jitter_ms: hardTtlMs - baseTtlMs,
    soft_expired: now >= entry.staleAt,
    hard_expired: now >= entry.expiresAt,
    value_digest: entry.value,
  };
}
