import { z } from 'zod';
import { type Case, defineCase } from '../../engine/case.ts';
import { CACHE_COSTS } from '../common-metrics.ts';
import { untestedExpiry } from '../stages/cache/assumptions.ts';
import { stageMetrics, trafficMetrics } from '../system/metrics.ts';
import { assumptionsOf } from './assumptions.ts';
import { readDocument } from './document.ts';
import { checkExpectations } from './expectations.ts';
import { runVariant, sizeOfAll } from './scenario-case.ts';
import type { Scenario } from './schema.ts';

export const FILE_CASE_ID = 'scenario';

/** A user's scenario as a case. The whole file is its parameters, so that a sweep can vary any key. */
export function fileCase(written: object): Case {
  const { title = 'Your system', variants } = readDocument(written);
  return defineCase({
    id: FILE_CASE_ID,
    title,
    question: title,
    params: z.object({}),
    presets: {},
    variants: Object.fromEntries(Array.from(variants.keys(), (name) => [name, { summary: '' }])),
    metrics: {},
    headline: { success_rate: 'higher', p99_wait_ms: 'lower' },
    costs: CACHE_COSTS,
    startsProcesses: (params) =>
      [...readDocument(params).variants.values()].some(({ shared_cache }) => shared_cache?.server === 'redis'),
    size: (params, live, inputs) => sizeOfAll(readDocument(params), live, inputs),
    annotate(params, results) {
      const { variants, bounds } = readDocument(params);
      return {
        assumptions: [
          ...assumptionsOf(variants, results),
          ...new Set(results.flatMap(({ variant }) => untestedExpiry(variants.get(variant) as Scenario) ?? [])),
        ],
        ...(bounds.length > 0 && { expectations: checkExpectations(bounds, results) }),
      };
    },
    async run(experiment, params, { name }) {
      const { variants, bounds } = readDocument(params);
      const system = await runVariant(experiment, variants.get(name) as Scenario, undefined, bounds);
      return { ...stageMetrics(system), ...trafficMetrics(system) };
    },
  });
}
