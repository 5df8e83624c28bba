import { expect } from 'vitest';
import { planChoices, planRun } from '../shared/engine/plan.ts';
import { report as reportSchema } from '../shared/engine/report.ts';
import { runSequentially } from '../shared/engine/run.ts';
import { COMMON_METRICS } from '../shared/model/common-metrics.ts';
import { fileCase } from '../shared/model/scenario/file-case.ts';

const asTyped = (params) => Object.fromEntries(Object.entries(params).map(([name, value]) => [name, String(value)]));

const reportOfPlan = async (declared, plan) => (await runSequentially(declared, plan))[0];

/** With parameters as a user would type them. */
export const reportOf = (declared, params = {}) => reportOfPlan(declared, planRun(declared, asTyped(params)));

/** Of what a scenario file would hold. */
export async function scenarioReport(content, options = {}) {
  const declared = fileCase(content);
  return await reportOfPlan(
    declared,
    planChoices(declared, [{ params: content, written: {} }], { seed: 1, seeds: 1, clock: 'virtual', ...options }),
  );
}

/** Each variant's metrics, by name, with its `timeline` and `chart` beside them. */
const byVariant = ({ variants }) =>
  Object.fromEntries(variants.map(({ variant, metrics, ...rest }) => [variant, { ...metrics, ...rest }]));

export const run = async (declared, params) => byVariant(await reportOf(declared, params));

export const runScenario = async (content, options) => byVariant(await scenarioReport(content, options));

export function expectWithin(actual, expected, tolerance) {
  expect(actual).toBeGreaterThanOrEqual(expected * (1 - tolerance));
  expect(actual).toBeLessThanOrEqual(expected * (1 + tolerance));
}

/** The sum of one timeline column over [from, to). */
export function total({ timeline }, column, from = 0, to = Infinity) {
  return timeline.filter(({ t_ms }) => t_ms >= from && t_ms < to).reduce((all, point) => all + point[column], 0);
}

/** Every request ended exactly once, and every metric is one that the case declares. */
export function expectBooksToBalance(declared, report) {
  expect(reportSchema.parse(report)).toEqual(report);
  for (const result of report.variants) {
    const { requests, succeeded, degraded, rejected, failed, origin_computations } = result.metrics;
    expect(requests).toBeGreaterThan(0);
    expect(succeeded + degraded + rejected + failed).toBe(requests);
    const drawn = ['arrivals', 'successes', 'origin_arrivals'].map((column) => total(result, column));
    expect(drawn).toEqual([requests, succeeded, origin_computations]);
    expect(Object.keys({ ...COMMON_METRICS, ...declared.metrics })).toEqual(
      expect.arrayContaining(Object.keys(result.metrics)),
    );
    expect(Object.keys(result.metrics)).toEqual(expect.arrayContaining(Object.keys(declared.headline)));
  }
}
