import { VirtualClock } from '../library/time/virtual-clock.ts';
import { times } from '../stats/numbers.ts';
import type { Case, Variant } from './case.ts';
import { caveatOf } from './caveats.ts';
import { Experiment } from './experiment.ts';
import { LiveRunClock } from './live-run-clock.ts';
import type { ParameterSet, Plan } from './plan.ts';
import type { Report, VariantResult } from './report.ts';
import { mergeSeeds } from './seeds.ts';
import { verdict } from './verdict/verdict.ts';

/** One variant with one set of parameters: the unit of work that a thread takes. */
export interface Job extends ParameterSet, Pick<Plan, 'caseId' | 'clock' | 'seed' | 'inputs'> {
  variant: string;
}

export interface JobControls {
  signal?: AbortSignal;
  onProgress?(done: number): void;
}

export async function runJob(declared: Case, job: Job, controls: JobControls = {}): Promise<VariantResult> {
  const { signal, onProgress = () => {} } = controls;
  const live = job.clock === 'live';
  const clock = live ? new LiveRunClock() : new VirtualClock();
  const experiment = new Experiment({ ...job, clock, live, onProgress });
  try {
    const variant = { ...(declared.variants[job.variant] as Variant), name: job.variant };
    const ownMetrics = await clock.run(() => declared.run(experiment, job.params, variant), signal);
    const { collapse, stop, recorder } = experiment;
    const caveat = caveatOf(experiment);
    return {
      variant: job.variant,
      metrics: { ...recorder.metrics(), ...ownMetrics },
      watched_ms: recorder.recovery?.watchedMs ?? experiment.endsAt,
      ...(recorder.recoveryAfterChange && { watched_after_change_ms: recorder.recoveryAfterChange.watchedMs }),
      ...experiment.shortfall,
      origin_capacity_rps: experiment.originCapacityRps,
      ...(experiment.originCapacityVaries && { origin_costs_differ: true }),
      ...(experiment.originDemandRps && { origin_demand_rps: experiment.originDemandRps }),
      ...(experiment.chart && { chart: experiment.chart }),
      ...(collapse && { collapsed_at_ms: Math.round(collapse.at) }),
      ...(stop && { stopped_at_ms: Math.round(stop.at) }),
      ...(experiment.certainMiss && { certain_miss: experiment.certainMiss }),
      ...(caveat && { caveat }),
      timeline: recorder.finishTimeline(),
    };
  } finally {
    await experiment.close();
  }
}

/** Makes one report for each set of parameters. `execute` decides where each job runs, and how many at once. */
export function runPlan(declared: Case, plan: Plan, execute: (job: Job) => Promise<VariantResult>): Promise<Report[]> {
  const { caseId, clock, seed, seeds, inputs } = plan;
  const reports = plan.settings.map(async (setting): Promise<Report> => {
    const runsOf = (variant: string) =>
      Promise.all(times(seeds, (index) => execute({ ...setting, caseId, clock, seed: seed + index, inputs, variant })));
    const variants = (await Promise.all(plan.variants.map(runsOf))).map(mergeSeeds);
    const notes = declared.annotate?.(setting.params, variants);
    return {
      case: caseId,
      clock,
      seed,
      ...(seeds > 1 && { seeds }),
      params: setting.written,
      duration_ms: setting.size.duration,
      interval_ms: setting.intervalMs,
      ...notes,
      verdict: verdict(declared, setting.params, variants, notes?.expectations),
      variants,
    };
  });
  return Promise.all(reports);
}

/** Runs the jobs one after another on this thread, so that only one is in memory. */
export function runSequentially(declared: Case, plan: Plan, controlsOf?: (job: Job) => JobControls): Promise<Report[]> {
  let last: Promise<VariantResult> | undefined;
  return runPlan(declared, plan, (job) => {
    last = Promise.resolve(last).then(() => runJob(declared, job, controlsOf?.(job)));
    return last;
  });
}

/** A sweep returns a list of reports, and any other run a single report. */
export function reportOrSweep(plan: Plan, reports: Report[]): Report | Report[] {
  return plan.swept ? reports : (reports[0] as Report);
}
