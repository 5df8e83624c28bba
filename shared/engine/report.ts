import { z } from 'zod';
import { waitPlaces } from './wait-places.ts';

const timelinePoint = z.object({
  t_ms: z.number().describe('When the interval begins.'),
  arrivals: z.int(),
  successes: z.int().describe('Requests that succeeded in the interval.'),
  unserved: z.int().describe('Requests that failed, were rejected or got a fallback in the interval.'),
  origin_arrivals: z.int(),
  depth: z.int().describe('The most calls at the origin at one time.'),
  p99_wait_ms: z
    .number()
    .nullable()
    .describe('The p99 latency of the requests that ended in the interval, or null if none did.'),
  waiting: z
    .partialRecord(z.enum(waitPlaces), z.number())
    .optional()
    .describe(
      'The mean number of requests that waited in each place, including those whose clients had left. Zeros are omitted.',
    ),
  marks: z.array(z.string()).optional().describe('Events, such as an expiry or a crash.'),
  mark_times_ms: z.array(z.number()).optional().describe('When each event in `marks` happened.'),
});

const barChart = z.object({
  title: z.string(),
  bars: z.array(z.object({ label: z.string(), value: z.number() })),
});

export const variantResult = z.object({
  variant: z.string(),
  metrics: z.record(z.string(), z.number().nullable()),
  ranges: z
    .record(z.string(), z.tuple([z.number().nullable(), z.number().nullable()]))
    .optional()
    .describe('With several seeds, the lowest and the highest value of each metric. The metrics are then medians.'),
  watched_ms: z
    .number()
    .describe(
      'How long the run waited for a time metric such as `recovery_ms`. The metric is null if that was not long enough.',
    ),
  watched_after_change_ms: z.number().optional().describe('The same as `watched_ms`, for `recovery_after_change_ms`.'),
  trouble: z.string().optional().describe('Why requests did not succeed.'),
  bottleneck: z.string().optional().describe('The stage that ran out of capacity, such as origin or pool, if one did.'),
  starved: z.array(z.string()).optional().describe('The kinds of traffic of which under 5% of requests succeeded.'),
  origin_capacity_rps: z
    .number()
    .nullable()
    .describe('Calls a second that the origin can serve before any change event, or null if it has no fixed capacity.'),
  origin_costs_differ: z
    .boolean()
    .optional()
    .describe(
      'Whether the capacity of the origin varies during the run, because of the mix of calls or a change event.',
    ),
  origin_demand_rps: z
    .object({ calm: z.number(), peak: z.number() })
    .optional()
    .describe(
      'Calls a second that the replicas tried to make. `calm` is the mean until the first event, and `peak` is the busiest second.',
    ),
  chart: barChart.optional().describe('A bar chart, for a case that a timeline does not explain.'),
  collapsed_at_ms: z.number().optional().describe('When the system collapsed, if it did so and never recovered.'),
  collapsed_seeds: z.int().optional().describe('With several seeds, the number of runs that collapsed.'),
  stopped_at_ms: z
    .number()
    .optional()
    .describe('When the run was stopped early, if it was. Later requests count as failed.'),
  certain_miss: z
    .string()
    .optional()
    .describe('In a trial of `advise`, the metric that could no longer meet its target.'),
  caveat: z.string().optional().describe('Why a metric may mislead.'),
  timeline: z.array(timelinePoint),
});

export const expectation = z.object({
  variant: z.string(),
  metric: z.string(),
  bound: z.string().describe('As it was written, such as ">= 99%".'),
  figure: z.number().nullable(),
  met: z.boolean(),
});

export const report = z.object({
  case: z.string(),
  clock: z.enum(['virtual', 'live']),
  seed: z.int(),
  seeds: z.int().optional().describe('How many seeds were run, from `seed` on, if more than one.'),
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  duration_ms: z.number().describe('How long requests kept arriving.'),
  interval_ms: z.number(),
  assumptions: z.array(z.string()).optional().describe('What the simulation assumed, as sentences.'),
  expectations: z.array(expectation).optional().describe("How each variant did against a scenario's `expect`."),
  verdict: z.object({
    best: z.array(z.string()),
    sentence: z.string(),
    inconclusive: z.literal(true).optional().describe('The run did not test the variants, and the sentence says why.'),
  }),
  variants: z.array(variantResult),
});

export type TimelinePoint = z.output<typeof timelinePoint>;
export type BarChart = z.output<typeof barChart>;
export type VariantResult = z.output<typeof variantResult>;
export type Expectation = z.output<typeof expectation>;
export type Metrics = VariantResult['metrics'];
export type Report = z.output<typeof report>;
export type ClockKind = Report['clock'];
