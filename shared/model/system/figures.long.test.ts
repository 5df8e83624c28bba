import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runScenario } from '../../../test/cases.ts';
import { packageFile } from '../../system/package-file.ts';
import { ScenarioText } from '../scenario/scenario-text.ts';

// The model against results that are known without it.

test('Black Friday collapses after its flush, and a limit on loads keeps 96% of its requests', async () => {
  const { content } = new ScenarioText(readFileSync(packageFile('examples/black-friday.yaml'), 'utf8'));
  const { 'as-is': asIs, capped } = await runScenario(content);
  expect([Math.round(asIs.collapsed_at_ms / 1000), asIs.recovery_ms, asIs.stopped_at_ms]).toEqual([
    180,
    null,
    undefined,
  ]);
  expect([capped.success_rate.toFixed(2), capped.failed, capped.collapsed_at_ms]).toEqual(['0.96', 0, undefined]);
}, 300_000);
