import { z } from 'zod';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { duration, integer } from '../../shared/params/fields.ts';

const params = z.object({
  jobs: integer('How many jobs are set for midnight.', 300, 1, 500_000),
  cost: param.cost(2000, 'one job'),
  midnight: duration('When midnight falls in the run.', '2s', '0s'),
  workers: integer('For the variant queued, how many jobs may run at once.', 30, 1, 1_000_000),
  window: duration('For the variant random-offset, the longest that a job is delayed.', '20s'),
  rps: param.rps(100, "Users' requests"),
  arrivals: param.arrivals('poisson'),
  user_cost: param.cost(20, "a user's request"),
  duration: param.duration('28s'),
  pool: param.pool(45),
  cores: param.cores('unlimited'),
  timeout: param.timeout('1s'),
});

export const cron = scenarioCase({
  id: 'cron',
  title: 'Everything is set for midnight',
  question: 'What do independent jobs that all start on the hour do to the users who are still awake?',
  params,
  presets: {},
  variants: {
    'on-the-hour': { summary: 'Every job starts at midnight.' },
    queued: {
      summary: 'A fixed number of workers take the jobs in turn.',
      patch: ({ workers }) => ({ traffic: { jobs: { workers } } }),
    },
    'random-offset': {
      summary: 'Each job waits a random time first.',
      patch: ({ window }) => ({ traffic: { jobs: { delay: written.time(window) } } }),
    },
  },
  metrics: {
    user_success_rate: "The share of users' requests that succeeded.",
    p50_job_late_ms: 'How much later the median job finished than it would have alone.',
    max_job_late_ms: 'How much later the last job finished than it would have alone, or null if the run ended first.',
  },
  headline: { stampede_depth: 'lower', user_success_rate: 'higher' },
  wording: { user_success_rate: ["{} of users' requests succeeded"] },
  costs: { max_job_late_ms: 'a delay of {} for the last job (up from {before})' },
  scenario(params) {
    mustFallWithin(params.duration, 'midnight', params.midnight);
    return {
      duration: written.time(params.duration),
      traffic: {
        users: written.traffic({ ...params, cost: params.user_cost }),
        jobs: { crowd: { size: params.jobs, at: written.time(params.midnight) }, cost: written.time(params.cost) },
      },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  marks: ({ midnight }) => ({ midnight }),
  measure(system, params) {
    // Jobs and users cost so differently that no one rate is the origin's capacity.
    system.experiment.originCapacityRps = null;
    const jobs = flowOf(system, 'jobs').tally;
    const lateMs = (percent: number) =>
      100 * jobs.endings.succeeded < percent * params.jobs
        ? null
        : Math.max(0, Math.round(jobs.waits.percentileMs(percent) - params.cost));
    return {
      user_success_rate: flowOf(system, 'users').tally.successRate,
      p50_job_late_ms: lateMs(50),
      max_job_late_ms: lateMs(100),
    };
  },
});
