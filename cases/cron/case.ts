import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import type { Experiment } from '../../shared/experiment/experiment.ts';
import { mustFallWithin, param, steadySize } from '../../shared/experiment/params.ts';
import { Shop } from '../../shared/experiment/shop.ts';
import { Tally } from '../../shared/experiment/tally.ts';
import { spreadOver } from '../../shared/experiment/traffic.ts';
import { keyedMutex } from '../../shared/library/cache/keyed-mutex.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { duration, integer } from '../../shared/params/fields.ts';

const params = z.object({
  jobs: integer('How many jobs are set for midnight.', 300, 1, 500_000),
  cost: param.cost(2000, 'one job'),
  midnight: duration('When midnight falls in the run.', '2s', '0s'),
  workers: integer('Under queued, how many jobs may run at once.', 30, 1, 1_000_000),
  window: duration('Under random-offset, the most that a job is put off.', '20s'),
  rps: param.rps(100, "Users' requests"),
  arrivals: param.arrivals('poisson'),
  user_cost: param.cost(20, "a user's request"),
  duration: param.duration('28s'),
  pool: param.pool(45),
  timeout: param.timeout('1s'),
});

/** Decides when a job that is due may start. */
type Scheduler = (job: number, start: () => Promise<unknown>) => Promise<unknown>;

const variants: Record<
  string,
  Variant & { scheduler(experiment: Experiment, settings: z.output<typeof params>): Scheduler }
> = {
  'on-the-hour': { summary: 'Every job starts at midnight.', scheduler: () => (_job, start) => start() },
  queued: {
    summary: 'A fixed number of workers take the jobs in turn.',
    scheduler(_experiment, { workers }) {
      const onWorker = keyedMutex();
      return (job, start) => onWorker(String(job % workers), start);
    },
  },
  'random-offset': {
    summary: 'Each job waits a random time first.',
    scheduler(experiment, { window }) {
      const random = experiment.random('offsets');
      return (_job, start) => sleep(experiment.clock, random() * window).then(start);
    },
  },
};

export const cron = defineCase({
  id: 'cron',
  title: 'Everything is set for midnight',
  question: 'What do independent jobs that all start on the hour do to the users who are still awake?',
  params,
  presets: {},
  variants,
  metrics: {
    user_success_rate: "The share of users' requests that succeeded.",
    p50_job_late_ms: 'How much later the median job finished than it would have alone.',
    max_job_late_ms: 'How much later the last job finished; null if the run ended first.',
  },
  headline: { stampede_depth: 'lower', user_success_rate: 'higher' },
  size(params) {
    mustFallWithin(params.duration, 'midnight', params.midnight);
    const users = steadySize(params);
    return { ...users, requests: users.requests + params.jobs };
  },

  async run(experiment, params, variant) {
    // Jobs and users cost so differently that no one rate is the origin's capacity.
    const shop = new Shop(experiment, { keys: 1, pool: params.pool, cost: 0 });
    const whenAllowed = variant.scheduler(experiment, params);
    const [users, jobs] = [new Tally(), new Tally()];

    experiment.mark('midnight', params.midnight);
    await experiment.play(
      { schedule: experiment.schedule(params), tally: users, serve: () => shop.price(0, params.user_cost) },
      {
        schedule: spreadOver(params.jobs, 0, params.midnight),
        tally: jobs,
        timeout: Infinity,
        serve: (job) => whenAllowed(job, () => shop.price(0, params.cost)),
      },
    );
    const lateMs = (percent: number) =>
      100 * jobs.endings.succeeded < percent * params.jobs
        ? null
        : Math.max(0, Math.round(jobs.waits.percentileMs(percent) - params.cost));
    return { user_success_rate: users.successRate, p50_job_late_ms: lateMs(50), max_job_late_ms: lateMs(100) };
  },
});
