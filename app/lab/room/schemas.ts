import { z } from 'zod';
import { callerDetail } from '../schemas.ts';

const tapDetail = callerDetail.extend({
  ended_ms: z.number().optional().describe('Absent while the caller is still waiting.'),
});

const herdState = z.object({
  variant: z.string(),
  round: z.int().describe('Differs each time that a countdown starts.'),
  now_ms: z.number().describe('The time since the countdown ended. It is negative during the countdown.'),
  is_over: z
    .boolean()
    .describe('Whether the round accepts no more taps, because its time is up or the presenter has moved on.'),
  taps: z.int(),
  has_tapped: z.boolean().optional().describe('Whether the member who asks has tapped.'),
  origin_computations: z.int(),
  stampede_depth: z.int(),
  coalesced_waiters: z.int(),
  cache_hits: z.int(),
  callers: z.array(tapDetail).optional(),
});

export const tapReply = z.object({
  outcome: callerDetail.shape.outcome.optional().describe('Absent with wait=false.'),
  waited_ms: z.number().optional(),
  note: z.string(),
});

export const roomState = z.object({
  room: z.string(),
  version: z.int().describe('Pass it as `after` to wait for the next change.'),
  slide: z.int().describe('Counts through the phases of every step, from 0.'),
  step: z.string(),
  phase: z.string(),
  people: z.int().describe('Members who were heard from in the last minute.'),
  voters: z.int(),
  votes: z.array(z.int()).optional().describe('The votes for each option, once voting has closed.'),
  own_vote: z.int().optional(),
  levels: z.array(z.int()).describe('How many members have passed at least 0, 1, 2 … levels of the exercise.'),
  has_round: z.boolean().describe("This step's countdown has been started."),
  herd: herdState.optional(),
});

export type TapDetail = z.output<typeof tapDetail>;
export type HerdState = z.output<typeof herdState>;
export type TapReply = z.output<typeof tapReply>;
export type RoomState = z.output<typeof roomState>;
