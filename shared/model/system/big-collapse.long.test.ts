import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runScenario } from '../../../test/cases.ts';
import { packageFile } from '../../system/package-file.ts';

test('single-flight in a collapse of millions of requests runs to its end', async () => {
  const file = parse(readFileSync(packageFile('bench/flush-at-the-peak.yaml'), 'utf8'));
  const { shared } = await runScenario({ ...file, variants: { shared: { shared_cache: { coalesce: 'replica' } } } });
  expect(shared.stopped_at_ms).toBeUndefined();
  expect(shared.collapsed_at_ms).toBeGreaterThan(180_000);
  expect(shared.succeeded + shared.failed).toBe(shared.requests);
});
