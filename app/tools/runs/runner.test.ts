import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { caseById } from '../../../cases/index.ts';
import { planRun } from '../../../shared/engine/plan.ts';
import { closedAfterTest } from '../../../test/processes.ts';
import { Runner } from './runner.ts';

test('a run that was waiting starts when the one that held every thread is cancelled', async () => {
  const runner = closedAfterTest(new Runner());
  const leaving = new AbortController();
  const long = runner.run(planRun(caseById('hot-key'), { rps: '5000', duration: '30m' }), { signal: leaving.signal });
  await delay(500);
  const waiting = runner.run(planRun(caseById('spike'), {}));
  leaving.abort(new Error('left'));
  await expect(long).rejects.toThrow('left');
  expect(await waiting).toHaveLength(1);
});

test('cancelling, or closing, while threads are still starting harms nothing', async () => {
  for (let waitMs = 0; waitMs < 400; waitMs += 10) {
    const [runner, leaving] = [new Runner(), new AbortController()];
    const run = runner.run(planRun(caseById('hot-key'), { preset: 'flash-sale' }), { signal: leaving.signal });
    await delay(waitMs);
    leaving.abort(new Error('left'));
    await expect(run).rejects.toThrow('left');
    await runner.close();
  }
});
