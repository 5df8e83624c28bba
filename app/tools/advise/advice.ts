import { z } from 'zod';
import { expectation, report, variantResult } from '../../../shared/engine/report.ts';

const meets = z.boolean().nullable().describe('null if the runs cannot tell.');
const patch = z.record(z.string(), z.unknown()).describe('Add it as a variant of the file to reproduce this run.');

const outcome = z.object({
  meets,
  misses: z.array(expectation.omit({ variant: true, met: true })),
  metrics: variantResult.shape.metrics,
  collapsed_at_ms: z.number().nullable(),
  stopped_at_ms: z.number().nullable().describe('From then on, requests count as failed.'),
});

const variation = z.object({
  input: z.enum(['cost', 'traffic', 'keys', 'skew', 'refusals', 'cores', 'seed']),
  change: z.string().describe('Such as "queries are 10% slower".'),
  meets,
  patch,
  seed: z.int(),
});

const sensitivityFields = z.object({
  sensitivity: z.array(variation).describe('The uncertain inputs, each varied so that it could flip the answer.'),
  fragile: z.boolean().describe('Whether any of those changes flips the answer.'),
});

const defence = z.object({
  names: z.array(z.string()),
  label: z.string().describe('Its names, with the settings that the search found.'),
  variant: z.string().describe('A variant name for it that the file does not use yet.'),
  ...outcome.shape,
  dropped: z.boolean().describe('Whether it was ruled out after a short run. It then has no metrics and no misses.'),
  helps: z.boolean().describe('Whether it meets the missed targets, or comes clearly closer to them.'),
  cost: z.string(),
  steps: z.array(z.string()).describe('What to build, and all that the result relies on.'),
  settings: z.array(z.object({ where: z.string(), code: z.string() })).describe('How to turn it on.'),
  patch,
  patch_alone: patch.describe(
    "The same patch at the file's own traffic, for when the defences were tried with more traffic.",
  ),
  ...sensitivityFields.partial().shape,
});

const answers = z.object({ survival: z.string(), confidence: z.string(), headroom: z.string(), defence: z.string() });

export const advice = z.object({
  variant: z.string(),
  runs: z.int(),
  answers: answers.describe(
    'The four answers, as sentences. If the first cannot be given, those that depend on it are empty.',
  ),
  ...outcome.shape,
  ...sensitivityFields.shape,
  duration_ms: z.number().describe("How long each run lasted, which may be more than the file's duration."),
  headroom: z.number().nullable().describe('The largest multiple of the traffic that was found to meet `expect`.'),
  headroom_rps: z.number().nullable().describe('The same as requests a second, at the peak.'),
  headroom_patch: patch.nullable(),
  defences_at: z.number().describe('The multiple of the traffic at which the defences were tried.'),
  defences: z.array(defence).describe('The best comes first. Only a recommended one has a sensitivity.'),
  assumed: z.array(z.string()).describe('What the advice assumed, in addition to what the file says.'),
  leaves_out: z.array(z.string()).describe('What the model does not simulate.'),
  report: report.describe('The variant as it is, beside the best defence if it needs one.'),
});

export type Advice = z.output<typeof advice>;
export type Answers = z.output<typeof answers>;
export type TrialOutcome = z.output<typeof outcome>;
export type Sensitivity = z.output<typeof sensitivityFields>;
export type Variation = z.output<typeof variation>;
export type AdvisedDefence = z.output<typeof defence>;
