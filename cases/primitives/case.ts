import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/engine/case.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { param } from '../../shared/model/case-params.ts';
import { EventLog } from '../../shared/model/event-log.ts';
import { integer, onOff } from '../../shared/params/fields.ts';
import { roundStep } from '../../shared/stats/histogram.ts';
import { type CallerGroup, processes, threads } from './caller-groups.ts';
import { conclude } from './conclude.ts';

const variants: Record<string, Variant & { callerGroup: CallerGroup }> = {
  'promise-map': { summary: 'As in Node.js: a map of promises.', callerGroup: threads('promise-map') },
  event: {
    summary: 'As in Python: a lock guards the running loads, and each load has an Event to wait on.',
    callerGroup: threads('event'),
  },
  'atomic-compute': {
    summary: 'As in Java: check and insert as one atomic step.',
    callerGroup: threads('atomic-compute'),
  },
  lazy: { summary: 'As in .NET: GetOrAdd with a Lazy value, which runs only once.', callerGroup: threads('lazy') },
  'wait-group': {
    summary: 'As in Go: the first caller adds 1 to a WaitGroup, and the others wait on it.',
    callerGroup: threads('wait-group'),
  },
  condvar: {
    summary: 'As in Rust: a mutex, a condition variable and a reference-counted record of the load.',
    callerGroup: threads('condvar'),
  },
  'file-lock': { summary: 'As in PHP: a file lock between processes.', callerGroup: processes },
};

export const primitives = defineCase({
  id: 'primitives',
  title: "Seven runtimes' single-flight",
  question: 'What does each runtime build single-flight from, and where is its trap?',
  params: z.object({
    concurrency: integer('Callers, each a thread or a process.', 16, 2, 32),
    cost: integer('Milliseconds for which one computation keeps a core busy in SQLite.', 250, 1, 5000),
    timeout: param.timeout('60s'),
    mistake: onOff("Run each runtime's typical mistake, instead of the correct version."),
  }),
  presets: {},
  variants,
  metrics: {
    gil_waiters:
      'Callers that could not even read the cache, because another thread held the interpreter lock while it computed.',
    deadlocks: '1 if the threads deadlocked, and otherwise 0.',
    blocked_other_keys: '1 if a thread that wanted another key had to wait for this computation, and otherwise 0.',
  },
  headline: { origin_computations: 'lower', failed: 'lower', blocked_other_keys: 'lower' },
  conclude,
  liveOnly: true,
  startsProcesses: () => true,
  size: ({ concurrency, cost, timeout }) => ({
    duration: 0,
    timeout,
    requests: concurrency,
    scaledBy: 'concurrency',
    interval: roundStep(cost, 15),
  }),

  async run(experiment, { concurrency, cost, timeout, mistake }, { callerGroup }) {
    const log = callerGroup.onOneThread ? new EventLog(1, concurrency) : new EventLog(concurrency, 1);
    let releasedAt = Infinity;
    let blocked = 0;
    let gilWaiters = 0;
    const running = callerGroup.run(
      experiment,
      { callers: concurrency, cost, form: mistake ? 'mistake' : 'right' },
      (message) => {
        if (message.type === 'released') releasedAt = Math.min(releasedAt, message.at);
        else if (message.type === 'blocked') blocked++;
        else if (message.type === 'waited for the GIL') gilWaiters++;
        else log.add(message);
      },
    );
    const outcome = await Promise.race([running, sleep(experiment.clock, timeout)]);

    if (outcome === 'deadlock') log.add({ type: 'mark', who: 0, at: liveClock.now(), label: 'deadlock' });
    const readMetrics = log.replay(experiment.recorder, releasedAt, liveClock.now());
    return {
      ...readMetrics,
      gil_waiters: gilWaiters,
      deadlocks: outcome === 'deadlock' ? 1 : 0,
      blocked_other_keys: blocked,
    };
  },
});
