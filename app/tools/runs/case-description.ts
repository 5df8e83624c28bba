import { z } from 'zod';
import type { Case } from '../../../shared/engine/case.ts';
import { runOptions } from '../../../shared/engine/plan.ts';
import { COMMON_METRICS } from '../../../shared/model/common-metrics.ts';
import { describeFields, fieldDescription } from '../../../shared/params/fields.ts';

export const caseDescription = z.object({
  id: z.string(),
  title: z.string(),
  question: z.string(),
  live_only: z.boolean(),
  params: z.record(z.string(), fieldDescription),
  options: z.record(z.string(), fieldDescription).describe('What every run takes beside its parameters.'),
  curve: z.string().optional().describe('A sweep that shows the point of the case.'),
  presets: z.record(z.string(), z.object({ summary: z.string(), params: z.record(z.string(), z.string()) })),
  variants: z.record(z.string(), z.string()),
  references: z.array(z.string()).describe('Variants that are shown for scale, and do not compete.'),
  metrics: z.record(z.string(), z.string()),
  headline: z.record(z.string(), z.enum(['lower', 'higher'])).describe('The metrics that decide which variant wins.'),
});

export type CaseDescription = z.output<typeof caseDescription>;

/** A case's declaration as plain data. */
export function describeCase(declared: Case): CaseDescription {
  const { id, title, question, presets, headline } = declared;
  return {
    id,
    title,
    question,
    live_only: declared.liveOnly ?? false,
    params: describeFields(declared.params),
    options: describeFields(runOptions(declared)),
    curve: declared.curve,
    presets,
    variants: Object.fromEntries(Object.entries(declared.variants).map(([name, { summary }]) => [name, summary])),
    references: Object.keys(declared.variants).filter((name) => declared.variants[name]?.reference),
    metrics: { ...COMMON_METRICS, ...declared.metrics },
    headline,
  };
}
