import { EventEmitter, once } from 'node:events';
import { expect, test } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { sleep, sleepUntil } from '../time/clock.ts';
import { BreakerOpenError, breaker } from './breaker.ts';

function watched(clock, options = {}) {
  const changes = [];
  const guard = breaker({
    clock,
    failures: 2,
    onChange: (state) => changes.push(`${state} at ${clock.now()}`),
    ...options,
  });
  const call = (ms, answer) => ending(clock, guard(slowLoad(clock, ms, answer)));
  const trip = () => Promise.all(times(2, () => call(10, new Error('down'))));
  return { changes, guard, call, trip };
}

virtualTest('half-open, only the trials go through, and a failed trial reopens it', async (clock) => {
  const { changes, call, trip } = watched(clock, { trials: 2 });
  await trip();
  await sleep(clock, 1000);
  const ends = await Promise.all(times(100, () => call(50, new Error('still down'))));
  expect(ends.slice(0, 2).map(({ at }) => at)).toEqual([1060, 1060]);
  expect(ends.slice(2)).toEqual(times(98, () => ({ error: expect.any(BreakerOpenError), at: 1010 })));
  await sleep(clock, 1000);
  await Promise.all([call(10, 'ok'), call(20, 'ok')]);
  expect(changes).toEqual(['open at 10', 'half-open at 1010', 'open at 1060', 'half-open at 2060', 'closed at 2080']);
});

virtualTest('results from before it opened change nothing, and the trial still comes', async (clock) => {
  const { changes, call, trip } = watched(clock);
  for (const ms of [500, 900, 1020, 1200])
    for (const answer of ['ok', new Error('late'), new Error('late')]) call(ms, answer);
  await trip();
  await sleepUntil(clock, 1010);
  expect(await call(50, 'trial')).toEqual({ value: 'trial', at: 1060 });
  await sleep(clock, 1000);
  expect(changes).toEqual(['open at 10', 'half-open at 1010', 'closed at 1060']);
});

virtualTest('a success between failures keeps it closed', async (clock) => {
  const { changes, call } = watched(clock);
  for (const answer of [new Error('a'), 'ok', new Error('b'), 'ok']) await call(1, answer);
  expect(changes).toEqual([]);
});

virtualTest('a trial that hangs does not keep it half-open', async (clock) => {
  const { guard, call, trip } = watched(clock, { trialTimeoutMs: 500 });
  await trip();
  await sleep(clock, 1000);
  guard(() => new Promise(() => {}));
  await sleep(clock, 500);
  expect((await call(1, 'ok')).error).toBeInstanceOf(BreakerOpenError);
  await sleep(clock, 1000);
  expect((await call(1, 'ok')).value).toBe('ok');
});

virtualTest('errors that are no failure of the other side keep it closed', async (clock) => {
  const { changes, trip } = watched(clock, { isFailure: (error) => error.message !== 'down' });
  await trip();
  expect(changes).toEqual([]);
});

const cancelled = AbortSignal.abort().reason;

virtualTest('cancellations neither open it nor interrupt a run of failures', async (clock) => {
  const { changes, call } = watched(clock);
  for (const answer of [cancelled, cancelled, new Error('a'), cancelled, new Error('b')]) await call(1, answer);
  expect(changes).toEqual(['open at 5']);
});

virtualTest('a cancelled trial decides nothing, and the next call is the trial', async (clock) => {
  const { changes, call, trip } = watched(clock, { isFailure: (error) => error !== cancelled, trialTimeoutMs: 500 });
  await trip();
  await sleep(clock, 1000);
  await call(10, cancelled);
  await sleep(clock, 1000);
  const [trial, other] = await Promise.all([call(10, 'ok'), call(10, 'ok')]);
  expect([trial.value, other.error]).toEqual(['ok', expect.any(BreakerOpenError)]);
  expect(changes).toEqual(['open at 10', 'half-open at 1010', 'closed at 2030']);
});

test("a signal's timeout is a failure, even when Node calls it an AbortError", async () => {
  const guard = breaker({ failures: 1 });
  await expect(
    guard(() => once(new EventEmitter(), 'never', { signal: AbortSignal.timeout(1) })),
  ).rejects.toHaveProperty('name', 'AbortError');
  await expect(guard(async () => 'ok')).rejects.toThrow(BreakerOpenError);
});
