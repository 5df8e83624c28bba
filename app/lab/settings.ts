import { z } from 'zod';
import { decimal, duration, integer } from '../../shared/params/fields.ts';

/** What `stampede serve` lets you change about every lab. */
export const labSettings = z.object({
  ttl: duration('The hard TTL, before jitter.', '4s', '1ms', '1h'),
  jitter: decimal("How far each entry's TTL varies up or down at random, as a share of the TTL.", 0.25, 0, 0.9),
  soft_fraction: decimal('The soft TTL, as a share of the hard one.', 0.6, 0.01, 1),
  pool: integer("The size of the connection pool at each lab's origin.", 4, 1, 10_000),
});

export type LabSettings = z.output<typeof labSettings>;

export const LAB_LIMITS = {
  labs: 1000,
  entriesPerLab: 500,
  listedEntries: 200,
  /** Wall times kept per variant, for the summary's p99. */
  samples: 200,
  /** Callers in progress at once. Small and big bursts each have a quota of this size. */
  callers: { client: 20_000, address: 40_000, server: 50_000 },
  smallBurst: 200,
  /** The longest that one burst may keep an origin busy, and the furthest that an origin may fall behind. */
  busyMs: 30_000,
  /** The longest that a caller can legitimately wait: a full backlog, and then the biggest burst. */
  burstMs: 60_000,
  /** Expired entries stay visible, because someone typing commands is slower than the TTL. */
  keepExpiredMs: 600_000,
};
