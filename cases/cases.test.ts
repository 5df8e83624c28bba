import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planRun } from '../shared/engine/plan.ts';
import { ScenarioText } from '../shared/model/scenario/scenario-text.ts';
import { toYaml } from '../shared/model/scenario/write-scenario.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { expectBooksToBalance, reportOf, scenarioReport } from '../test/cases.ts';
import { cases } from './index.ts';

describe.each(cases.map((declared) => [declared.id, declared]))('%s', (id, declared) => {
  let first = null;
  const byDefault = () => {
    first ??= reportOf(declared);
    return first;
  };

  if (!declared.liveOnly)
    test('every request ends exactly once, and a seed decides the run', async () => {
      const report = await byDefault();
      expectBooksToBalance(declared, report);
      // Its own parameters, typed back in, must give the same bytes.
      expect(JSON.stringify(await reportOf(declared, report.params))).toBe(JSON.stringify(report));
      // In replicas everyone comes at once and in turn, so nothing is left to chance.
      const isSame =
        JSON.stringify((await reportOf(declared, { seed: 2 })).variants) === JSON.stringify(report.variants);
      expect(isSame).toBe(id === 'replicas');
    });

  if (declared.asScenario)
    test('printed as a scenario file, it gives the same figures', async () => {
      const plan = planRun(declared, {});
      const text = toYaml(declared.asScenario(plan.settings[0].params, plan.variants));
      const [asCase, asFile] = [await byDefault(), await scenarioReport(new ScenarioText(text).content)];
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
