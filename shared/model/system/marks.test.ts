import { expect, test } from 'vitest';
import { api, one } from '../../../test/small-system.ts';

// When the timeline is marked.

/** Of the marks that have a label. */
const markTimes = ({ timeline }) =>
  timeline.flatMap(({ marks, mark_times_ms = [] }) => mark_times_ms.filter((_time, index) => marks[index]));

test.each([
  [{ do: 'flush' }, [2000]],
  [{ do: 'crash', for: '1s' }, [2000, 3000]],
  [{ do: 'stall', target: 'shared_cache', for: '1s' }, [2000, 3000]],
  [{ do: 'slow', factor: 2, for: '1s' }, [2000, 3000]],
])('%j is marked at %j', async (event, times) => {
  // The traffic is blocked, since a recovery would be marked too.
  const result = await one(api({ max_rps: 0 }), { shared_cache: {}, events: [{ at: '2s', ...event }] });
  expect(markTimes(result)).toEqual(times);
});

test.each([
  [1, 2],
  [2, 0],
])('with %i replicas, a breaker whose trials fail for a while leaves %i marks', async (replicas, marks) => {
  const stall = { events: [{ at: '1s', do: 'stall', for: '5s' }] };
  const result = await one(stall, { app: { replicas, timeout: '50ms', breaker: true } });
  expect(result.rejected).toBeGreaterThan(0);
  expect(markTimes(result).filter((time) => time !== 1000 && time !== 6000)).toHaveLength(marks);
});

test('connections that run out are marked once, when they first do', async () => {
  const crowds = api({ rps: null, crowd: { size: 10, at: '1s', batches: 2, every: '1s' } });
  expect(markTimes(await one(crowds, { shared_cache: { connections: 1, latency: '1ms' } }))).toEqual([1000]);
});
