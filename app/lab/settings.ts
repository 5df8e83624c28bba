import { z } from 'zod';
import { decimal, duration, integer } from '../../shared/params/fields.ts';

/** What `stampede serve` lets you change about every lab. */
export const labSettings = z.object({
  ttl: duration('The hard TTL, before jitter.', '4s', '1ms', '1h'),
  jitter: decimal("How far each entry's TTL may stray either way, as a share.", 0.25, 0, 0.9),
  soft_fraction: decimal('The soft TTL, as a share of the hard one.', 0.6, 0.01, 1),
  pool: integer("Connections at each lab's origin.", 4, 1, 10_000),
});

export type LabSettings = z.output<typeof labSettings>;

export const LAB_LIMITS = {
  labs: 1000,
  entriesPerLab: 500,
  listedEntries: 200,
  /** Wall times kept per variant, for the summary's p99. */
  samples: 200,
  /** Under way at once: so many in small bursts, and as many again in big ones. */
  callers: { client: 20_000, address: 40_000, server: 50_000 },
  smallBurst: 200,
  /** The longest that one burst may keep an origin busy, and the furthest that an origin may fall behind. */
  busyMs: 30_000,
  /** The longest honest wait: a full backlog, then the biggest burst. */
  burstMs: 60_000,
  /** People type more slowly than the TTL. */
  keepExpiredMs: 600_000,
};
