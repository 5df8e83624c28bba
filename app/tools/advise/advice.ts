import { z } from 'zod';
import { expectation, report, variantResult } from '../../../shared/engine/report.ts';

const outcome = z.object({
  meets: z.boolean().nullable().describe('null if the run cannot tell.'),
  misses: z.array(expectation.omit({ variant: true, met: true })),
  metrics: variantResult.shape.metrics,
  collapsed_at_ms: z.number().nullable(),
  stopped_at_ms: z.number().nullable().describe('From then on, requests count as failed.'),
});

const patch = z.record(z.string(), z.unknown()).describe("Under the file's variants, it gives the same run.");

export const advice = z.object({
  variant: z.string(),
  runs: z.int(),
  answers: z.object({ survival: z.string(), headroom: z.string(), defence: z.string() }),
  ...outcome.shape,
  headroom: z.number().nullable().describe('The largest multiple of the traffic that was found to meet `expect`.'),
  headroom_patch: patch.nullable(),
  defences: z
    .array(
      z.object({
        names: z.array(z.string()),
        variant: z.string().describe('A name for it that the file does not have.'),
        ...outcome.shape,
        helps: z.boolean().describe('It meets what was missed, or comes clearly closer.'),
        cost: z.string(),
        patch,
      }),
    )
    .describe('The best comes first.'),
  report: report.describe('The variant as it is, beside the best defence if it needs one.'),
});

export type Advice = z.output<typeof advice>;
export type Outcome = z.output<typeof outcome>;
