import { z } from 'zod';
import { waitPlaces } from './wait-places.ts';

export const timelinePoint = z.object({
  t_ms: z.number().describe('When the interval begins.'),
  arrivals: z.int(),
  successes: z.int().describe('Requests that ended well in the interval.'),
  unserved: z.int().describe('Requests that ended in any other way.'),
  origin_arrivals: z.int(),
  depth: z.int().describe('The most computations at the origin at once.'),
  p99_wait_ms: z.number().nullable().describe('Of the requests that ended in the interval; null if none did.'),
  waiting: z
    .partialRecord(z.enum(waitPlaces), z.number())
    .optional()
    .describe('The mean number that waited for each thing, whether or not their clients had left. Zeros are left out.'),
  marks: z.array(z.string()).optional().describe('Events, such as an expiry or a crash.'),
  mark_times_ms: z.array(z.number()).optional().describe('When each of those happened.'),
});

export const barChart = z.object({
  title: z.string(),
  bars: z.array(z.object({ label: z.string(), value: z.number() })),
});

export const variantResult = z.object({
  variant: z.string(),
  metrics: z.record(z.string(), z.number().nullable()),
  ranges: z
    .record(z.string(), z.tuple([z.number().nullable(), z.number().nullable()]))
    .optional()
    .describe('With several seeds, the least and the most of each metric. The metrics are then medians.'),
  watched_ms: z.number().describe('A time that is null did not come within this long.'),
  watched_after_change_ms: z.number().optional().describe('The same, for `recovery_after_change_ms`.'),
  trouble: z.string().optional().describe('Why requests went unserved.'),
  bottleneck: z.string().optional().describe('The stage that ran out, such as origin or pool, if one did.'),
  starved: z.array(z.string()).optional().describe('Kinds of traffic of which almost nothing was served.'),
  origin_capacity_rps: z.number().nullable().describe('Before any change. null if the origin has no fixed capacity.'),
  origin_costs_differ: z
    .boolean()
    .optional()
    .describe('Its capacity varies during the run, with the mix of calls or by a change.'),
  origin_demand_rps: z
    .object({ calm: z.number(), peak: z.number() })
    .optional()
    .describe(
      'Calls that the replicas wanted to make: the mean until the first event, and the most within any one second.',
    ),
  chart: barChart.optional().describe('A picture of its own, where the point of the case is not a timeline.'),
  collapsed_at_ms: z.number().optional().describe('When it collapsed, if it did and stayed so.'),
  collapsed_seeds: z.int().optional().describe('With several seeds, with how many it collapsed.'),
  stopped_at_ms: z.number().optional().describe('When it was ended early. Later requests count as failed.'),
  certain_miss: z
    .string()
    .optional()
    .describe('In a trial of `advise`, the metric that could no longer meet its bound.'),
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
  assumptions: z.array(z.string()).optional().describe('What the figures rest on, as sentences.'),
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
