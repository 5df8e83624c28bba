import { z } from 'zod';
import { type Case, defineCase } from '../../engine/case.ts';
import { CACHE_COSTS } from '../common-metrics.ts';
import { scenarioMetrics } from '../system/metrics.ts';
import { assumptionsOf, untestedExpiry } from './assumptions.ts';
import { readDocument } from './document.ts';
import { judge } from './expectations.ts';
import { runVariant, sizeOfAll } from './scenario-case.ts';
import type { Scenario } from './schema.ts';

export const FILE_CASE_ID = 'scenario';

const SCENARIO_METRICS = {
  local_hit_rate: 'The share of the reads that reached a local cache which it answered with a fresh entry.',
  shared_hit_rate: 'The same for the shared cache.',
  origin_queued_rate: "The share of the origin's calls that had to wait for a connection.",
};

/** A user's scenario as a case. Its parameters are the whole of what the file holds, so that a sweep can vary any key. */
export function fileCase(written: object): Case {
  const { title = 'Your system', variants } = readDocument(written);
  return defineCase({
    id: FILE_CASE_ID,
    title,
    question: title,
    params: z.object({}),
    presets: {},
    variants: Object.fromEntries(Array.from(variants.keys(), (name) => [name, { summary: '' }])),
    metrics: SCENARIO_METRICS,
    headline: { success_rate: 'higher', p99_wait_ms: 'lower' },
    costs: CACHE_COSTS,
    startsProcesses: (params) =>
      [...readDocument(params).variants.values()].some(({ shared_cache }) => shared_cache?.server === 'redis'),
    size: (params, live) => sizeOfAll(readDocument(params), live),
    annotate(params, results) {
      const { variants, bounds } = readDocument(params);
      return {
        assumptions: [
          ...assumptionsOf(variants, results),
          ...new Set(results.flatMap(({ variant }) => untestedExpiry(variants.get(variant) as Scenario) ?? [])),
        ],
        ...(bounds.length > 0 && { expectations: judge(bounds, results) }),
      };
    },
    run: (experiment, params, { name }) =>
      runVariant(experiment, readDocument(params).variants.get(name) as Scenario, scenarioMetrics),
  });
}
