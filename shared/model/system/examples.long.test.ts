import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runScenario, total } from '../../../test/cases.ts';
import { packageFile } from '../../system/package-file.ts';
import { patched } from '../scenario/patch.ts';
import { ScenarioText } from '../scenario/scenario-text.ts';

// What the docs say that each of the big examples shows.

function example(name, options, changes = {}) {
  const { content } = new ScenarioText(readFileSync(packageFile(`examples/${name}.yaml`), 'utf8'));
  return runScenario(patched(content, changes), options);
}

describe.each([1, 2, 3])('at seed %i', (seed) => {
  test("Slack's quiet step is harmless, the one at the peak lasts, and opening the throttle at once brings it back", async () => {
    const results = await example('outages/slack', { seed });
    const {
      'do-nothing': nothing,
      'throttle-then-open': opened,
      'small-steps': steps,
      'cheaper-query': cheaper,
    } = results;
    expect([total(nothing, 'unserved', 0, 80_000), nothing.recovery_ms]).toEqual([0, null]);
    expect(total(nothing, 'successes', 200_000)).toBeLessThan(0.2 * total(nothing, 'arrivals', 200_000));
    expect([opened.collapsed_at_ms > 130_000, opened.recovery_ms]).toEqual([true, null]);
    expect(cheaper.recovery_after_change_ms).toBeGreaterThan(0);
    expect(steps.recovery_after_change_ms).toBeGreaterThan(cheaper.recovery_after_change_ms);
  });

  test("one of Wikipedia's articles takes all pages down, unless readers share a parse", async () => {
    const {
      'do-nothing': nothing,
      'one-parse': shared,
      'serve-the-old-page': stale,
    } = await example('outages/wikipedia', { seed });
    expect([nothing['other-pages.success_rate'] < 0.3, nothing.collapsed_at_ms > 0]).toEqual([true, true]);
    expect([shared['other-pages.success_rate'], shared['article.p99_wait_ms'] > 25_000]).toEqual([1, true]);
    expect([stale.success_rate, stale['article.p99_wait_ms'] < 10, stale.max_staleness_ms > 30_000]).toEqual([
      1,
      true,
      true,
    ]);
  });

  test("leases cut the peak of Facebook's queries several times over", async () => {
    const { 'do-nothing': nothing, leases } = await example('outages/facebook', { seed, variant: 'do-nothing,leases' });
    expect([nothing.peak_origin_rps > 5 * leases.peak_origin_rps, leases.stale_reads]).toEqual([true, 0]);
  });

  test('the look-aside cache stays down until it gets less load', async () => {
    const results = await example('outages/metastable', { seed }, { duration: '20m' });
    expect(Object.values(results).map((result) => result.recovery_ms !== null)).toEqual([false, true, false]);
  });

  test("Black Friday's lost shard fails orders, and each remedy saves them", async () => {
    const { 'as-is': asIs, ...remedies } = await example('black-friday', { seed });
    expect([asIs['orders.success_rate'] < 0.95, asIs.trouble]).toEqual([
      true,
      expect.stringContaining('ran out of workers'),
    ]);
    for (const result of Object.values(remedies)) expect(result['orders.success_rate']).toBe(1);
  }, 300_000);
});
