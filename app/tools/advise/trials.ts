import { RUN_LIMITS } from '../../../shared/engine/limits.ts';
import { type Plan, planChoices } from '../../../shared/engine/plan.ts';
import type { Expectation, Report, VariantResult } from '../../../shared/engine/report.ts';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import { fileCase } from '../../../shared/model/scenario/file-case.ts';
import { combined, isGroup, patched, withValue } from '../../../shared/model/scenario/patch.ts';
import { ScenarioError, valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { InputError } from '../../../shared/params/input-error.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { RunPlan } from '../runs/runner.ts';

const DEFAULT_EXPECT = { success_rate: '>= 99%' };
/** About as many as one piece of advice takes. */
const TRIALS = 25;

export interface Trial {
  /** Complete: under the file's `variants`, it gives this run. */
  patch: Record<string, unknown>;
  report: Report;
  result: VariantResult;
  misses: Expectation[];
  meets: boolean;
}

/** Runs one variant of a scenario file again and again, each time with some changes. */
export class Trials {
  readonly variant: string;
  readonly scenario: Scenario;
  /** The variant's system in the file's own words. */
  readonly written: unknown;
  /** How far each trial has come. */
  readonly #progress: number[] = [];
  readonly #onProgress: (done: number) => void;
  readonly #plan: Plan;
  readonly #run: RunPlan;
  readonly #file: unknown;
  readonly #ownPatch: object;

  /** The plan is that of the file, and its first variant is the one to try. */
  constructor(plan: Plan, run: RunPlan, onProgress: (done: number) => void) {
    checkSize(plan);
    const file = plan.settings[0]?.params;
    const { variants, bounds } = readDocument(file);
    this.variant = plan.variants[0] as string;
    this.scenario = variants.get(this.variant) as Scenario;
    const ownPatch = valueAt(file, ['variants', this.variant]);
    this.#ownPatch = isGroup(ownPatch) ? ownPatch : {};
    this.#file = bounds.length > 0 ? file : withValue(file, ['expect'], DEFAULT_EXPECT);
    this.written = patched(file, this.#ownPatch);
    this.#plan = plan;
    this.#run = run;
    this.#onProgress = onProgress;
  }

  get started(): number {
    return this.#progress.length;
  }

  /** Undefined if the changes break a rule of the format, or make the run too big. */
  async run(changes: object): Promise<Trial | undefined> {
    const patch = combined(this.#ownPatch, changes);
    const plan = this.#planFor(patch);
    if (!plan) return undefined;
    const slot = this.#progress.push(0) - 1;
    const [report] = (await this.#run(plan, (done) => {
      this.#progress[slot] = done;
      this.#onProgress(Math.min(1, sum(this.#progress) / TRIALS));
    })) as [Report];
    const misses = (report.expectations ?? []).filter(({ met }) => !met);
    return { patch, report, result: report.variants[0] as VariantResult, misses, meets: misses.length === 0 };
  }

  #planFor(patch: object): Plan | undefined {
    const params = withValue(this.#file, ['variants', this.variant], patch) as Record<string, unknown>;
    const { seed, seeds, clock } = this.#plan;
    const options = { variant: this.variant, seed, seeds, clock, interval: 0, preset: undefined, sweep: undefined };
    try {
      return planChoices(fileCase(params), [{ params, written: this.#plan.settings[0]?.written ?? {} }], options);
    } catch (error) {
      if (error instanceof ScenarioError || error instanceof InputError) return undefined;
      throw error;
    }
  }
}

function checkSize({ settings, seeds }: Plan): void {
  const requests = TRIALS * seeds * sum(settings.map(({ size }) => size.requests));
  if (requests <= RUN_LIMITS.requestsInAll) return;
  const problem = `would make about ${formatNumber(requests)} requests in all, and the limit is ${formatNumber(RUN_LIMITS.requestsInAll)}.`;
  throw seeds > 1
    ? new InputError('seeds', `${problem} Name fewer.`)
    : new ScenarioTextError(`Advice ${problem} Shorten the duration.`);
}

/** A run that was stopped for its size, and had not collapsed, neither meets nor misses. */
export const isUndecided = ({ result }: Trial) =>
  result.stopped_at_ms !== undefined && result.collapsed_at_ms === undefined;
