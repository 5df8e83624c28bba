import { z } from 'zod';
import { choice, integer, optionalText, text } from '../../shared/params/fields.ts';

// The Case 13 contract. Fields may be added, and never renamed or dropped.

export const labParams = z.object({
  lab: optionalText(
    'The name of the lab to use. Each lab has its own cache, origin and counters. By default, each client address has its own lab.',
    64,
  ),
});

export const burstParams = z.object({
  key: text('The cache key that every caller asks for.', 'report-alpha', 200),
  concurrency: integer('How many callers arrive at once.', 16, 1, 10_000),
  cost: integer('How many milliseconds one computation takes at the origin.', 40, 1, 10_000),
  detail: choice('With "callers", the reply also tells what happened to each caller.', ['summary', 'callers']),
  ...labParams.shape,
});

export type BurstRequest = Omit<z.output<typeof burstParams>, 'lab'>;

export const callerDetail = z.object({
  outcome: z.enum(['computed', 'coalesced', 'hit', 'stale']),
  arrived_ms: z.number().describe('When it asked. All times count from the start of the burst.'),
  admitted_ms: z.number().optional().describe('When its computation reached the origin.'),
  started_ms: z.number().optional().describe('When its computation got a connection.'),
  ended_ms: z.number().describe('When it had its answer.'),
});

export const burstReply = z.object({
  variant: z.string(),
  key: z.string(),
  concurrency: z.int(),
  cost_rounds: z.int().describe('The cost, in milliseconds.'),
  lab: z.string(),
  origin_computations: z.int().describe('Computations that this burst started.'),
  stampede_depth: z
    .int()
    .describe(
      'The most computations of this key that were at the origin at once during this burst, including those of other requests.',
    ),
  coalesced_waiters: z.int().describe("Callers that waited for another caller's result."),
  cache_hits: z.int(),
  served_stale: z.int(),
  background_refreshes: z.int().describe('Computations that no caller waited for.'),
  wall_ms: z.number(),
  p99_wait_ms: z.number(),
  max_wait_ms: z.number(),
  value_digest: z.string().describe('A hash of what the SQLite query returned.'),
  ttl_base_ms: z.number(),
  jitter_pct: z.number(),
  pool: z.int().describe("The size of the origin's connection pool. Further computations queue."),
  note: z.string(),
  callers: z.array(callerDetail).optional(),
});

const entryState = z.object({
  age_ms: z.number(),
  soft_ttl_ms: z.number(),
  hard_ttl_ms: z.number(),
  jitter_ms: z.number().describe('The hard TTL minus the base TTL.'),
  soft_expired: z.boolean(),
  hard_expired: z.boolean(),
  value_digest: z.string(),
});

export const stateReply = z.object({
  lab: z.string(),
  entries: z.record(z.string(), entryState).describe('The newest 200, by key.'),
  entry_count: z.int(),
  inflight_keys: z.array(z.string()).describe('Keys with a computation at the origin.'),
  expiry_histogram: z
    .array(z.object({ from_ms: z.number(), to_ms: z.number(), count: z.int() }))
    .describe('A histogram of the remaining TTLs of the entries that have not expired.'),
  ttl_base_ms: z.number(),
  jitter_pct: z.number(),
  soft_fraction: z.number(),
  pool: z.int(),
});

const variantSummary = z.object({
  runs: z.int(),
  origin_computations: z.int(),
  cache_hits: z.int(),
  coalesced_waiters: z.int(),
  served_stale: z.int(),
  max_stampede_depth: z.int(),
  avg_wall_ms: z.number(),
  p99_wall_ms: z.number().describe('Over the last 200 runs.'),
});

export const storeHealth = z.object({
  kind: z.enum(['memory', 'redis']),
  state: z.enum(['up', 'down']),
  error: z.string().optional(),
});

export const identity = z.object({ stack: z.string(), case: z.string() });

export const summaryReply = z.object({
  ...identity.shape,
  lab: z.string(),
  origin_total_computations: z.int(),
  interpretation: z.string(),
  variants: z.record(z.string(), variantSummary),
});

export type CallerDetail = z.output<typeof callerDetail>;
export type BurstReply = z.output<typeof burstReply>;
export type EntryState = z.output<typeof entryState>;
export type StoreHealth = z.output<typeof storeHealth>;
export type StateReply = z.output<typeof stateReply>;
export type VariantSummary = z.output<typeof variantSummary>;
