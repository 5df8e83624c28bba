import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planRun } from '../shared/engine/plan.ts';
import { report as reportSchema } from '../shared/engine/report.ts';
import { COMMON_METRICS } from '../shared/model/common-metrics.ts';
import { ScenarioText, toYaml } from '../shared/model/scenario/scenario-text.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { reportOf, scenarioReport, total } from '../test/cases.ts';
import { findProgram } from '../test/processes.ts';
import { cases } from './index.ts';

describe.each(cases.map((declared) => [declared.id, declared]))('%s', (id, declared) => {
  test('every request ends exactly once, and a seed decides a virtual run', async ({ skip }) => {
    skip(id.includes('redis') && !findProgram('redis-server'), 'redis-server is not installed');
    const report = await reportOf(declared, declared.liveOnly ? { variant: Object.keys(declared.variants)[0] } : {});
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
    if (declared.liveOnly) return;

    // Its own parameters, typed back in, must give the same bytes.
    expect(JSON.stringify(await reportOf(declared, report.params))).toBe(JSON.stringify(report));
    // In replicas everyone comes at once and in turn, so nothing is left to chance.
    const isSame = JSON.stringify((await reportOf(declared, { seed: 2 })).variants) === JSON.stringify(report.variants);
    expect(isSame).toBe(id === 'replicas');
  });

  if (declared.asScenario)
    test('printed as a scenario file, it gives the same figures', async () => {
      const plan = planRun(declared, {});
      const text = toYaml(declared.asScenario(plan.settings[0].params, plan.variants));
      const [asCase, asFile] = [await reportOf(declared), await scenarioReport(new ScenarioText(text).content)];
      const figures = ({ variants }) =>
        variants.map(({ variant, metrics }) => [
          variant,
          metrics.succeeded,
          metrics.origin_computations,
          metrics.p99_wait_ms,
        ]);
      expect(figures(asFile)).toEqual(figures(asCase));
    });

  test('its defaults can run live, its presets are within the limits, and its lesson names them all', () => {
    planRun(declared, { clock: 'live' });
    for (const preset of Object.keys(declared.presets)) planRun(declared, { preset });
    const lesson = readFileSync(packageFile(`cases/${id}/README.md`), 'utf8');
    for (const name of Object.keys(declared.variants)) expect(lesson).toContain(`\`${name}\``);
    for (const name of Object.keys(declared.presets)) expect(lesson).toContain(`--preset ${name}`);
  });
});
