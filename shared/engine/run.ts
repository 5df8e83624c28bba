import { VirtualClock } from '../library/time/virtual-clock.ts';
import type { Case, Variant } from './case.ts';
import { caveatOf } from './caveats.ts';
import { Experiment } from './experiment.ts';
import { LiveRunClock } from './live-run-clock.ts';
import type { Plan, Setting } from './plan.ts';
import type { Report, VariantResult } from './report.ts';
import { verdict } from './verdict.ts';

/** One variant under one setting: the unit of work that a thread takes. */
export interface Job extends Setting, Pick<Plan, 'caseId' | 'clock' | 'seed' | 'inputs'> {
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
    const { collapse, stop } = experiment;
    const caveat = caveatOf(experiment);
    return {
      variant: job.variant,
      metrics: { ...experiment.recorder.metrics(), ...ownMetrics },
      origin_capacity_rps: experiment.originCapacityRps,
      ...(experiment.originDemandRps && { origin_demand_rps: experiment.originDemandRps }),
      ...(experiment.chart && { chart: experiment.chart }),
      ...((collapse ?? stop) && { collapsed_at_ms: Math.round(collapse?.at ?? stop?.at ?? 0) }),
      ...(stop && { stopped_at_ms: Math.round(stop.at) }),
      ...(caveat && { caveat }),
      timeline: experiment.recorder.finishTimeline(),
    };
  } finally {
    await experiment.close();
  }
}

/** One report per setting. `execute` decides where each job runs, and how many at once. */
export function runPlan(declared: Case, plan: Plan, execute: (job: Job) => Promise<VariantResult>): Promise<Report[]> {
  const { caseId, clock, seed, inputs } = plan;
  const references = plan.variants.filter((name) => declared.variants[name]?.reference);
  const reports = plan.settings.map(async (setting): Promise<Report> => {
    const variants = await Promise.all(
      plan.variants.map((variant) => execute({ ...setting, caseId, clock, seed, inputs, variant })),
    );
    return {
      case: caseId,
      clock,
      seed,
      params: setting.written,
      interval_ms: setting.intervalMs,
      ...declared.annotate?.(setting.params, variants),
      verdict: declared.conclude
        ? { best: [], sentence: declared.conclude(variants) }
        : verdict(variants, declared.headline, references),
      variants,
    };
  });
  return Promise.all(reports);
}
