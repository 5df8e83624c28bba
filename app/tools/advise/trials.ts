import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Case } from '../../../shared/engine/case.ts';
import { RUN_LIMITS } from '../../../shared/engine/limits.ts';
import { type Plan, planChoices } from '../../../shared/engine/plan.ts';
import type { Expectation, Report, VariantResult } from '../../../shared/engine/report.ts';
import type { Shortcuts } from '../../../shared/engine/run-inputs.ts';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import { fileCase } from '../../../shared/model/scenario/file-case.ts';
import { combined, isGroup, patched, withValue } from '../../../shared/model/scenario/patch.ts';
import { valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { InputError } from '../../../shared/params/input-error.ts';
import { serializeDuration } from '../../../shared/stats/duration.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { RunPlan } from '../runs/runner.ts';
import { mainVariantOf } from '../scenarios/plan-scenario.ts';
import { doubtOf, type RunDoubt } from './doubts.ts';
import { neededLengthOf } from './run-length.ts';
import { type Targets, targetsOf } from './targets.ts';

/** Advice on a big scenario costs about as much as this many full runs. */
const WHOLE_RUNS = 25;
/** About how many trials of any length one piece of advice makes. */
const USUAL_TRIALS = 60;
/** A run may be lengthened to so many times its requests, or to this many in any case. */
const LONGEST = { times: 3, requests: 400_000 };

export interface Trial {
  /** What was changed in the variant. */
  changes: object;
  /** The complete patch, which reproduces this run when it is added to the file's `variants`. */
  patch: Record<string, unknown>;
  /** The system, as the file would have it. */
  written: unknown;
  scenario: Scenario;
  report: Report;
  result: VariantResult;
  /** Whether it ran in full. Only then are its figures and its misses meaningful. */
  isWhole: boolean;
  misses: Expectation[];
  /** null if there is a doubt, or if it was an excerpt that did not miss. */
  meets: boolean | null;
  doubt: RunDoubt | undefined;
}

export interface TrialOptions extends Shortcuts {
  /** In place of the plan's own seeds. */
  seed?: number;
}

/** Runs one variant of a scenario file again and again, each time with some changes. */
export class Trials {
  readonly declared: Case;
  readonly variant: string;
  readonly variantsInFile: string[];
  readonly writtenDuration: number;
  readonly targets: Targets;
  /** The file's own bounds, and the added targets. */
  readonly bounds: Bound[];
  readonly #ownPatch: object;
  /** How far each trial has come. */
  readonly #progress: number[] = [];
  /** What the limit leaves for trials with more requests than the file's. */
  #spareRequests: number;
  #file: object;
  #turn: Promise<void> = Promise.resolve();

  constructor(
    readonly plan: Plan,
    private readonly runPlan: RunPlan,
    private readonly onProgress: (done: number) => void,
  ) {
    this.#spareRequests = spareRequestsOf(plan);
    const file = plan.settings[0]?.params as object;
    const { variants, bounds } = readDocument(file);
    this.declared = fileCase(file);
    this.variant = mainVariantOf(plan);
    this.variantsInFile = [...variants.keys()];
    const scenario = variants.get(this.variant) as Scenario;
    const ownPatch = valueAt(file, ['variants', this.variant]);
    this.#ownPatch = isGroup(ownPatch) ? ownPatch : {};
    this.writtenDuration = scenario.duration;
    this.targets = targetsOf(scenario, bounds);
    this.#file = combined(file, { expect: this.targets.added });
    this.bounds = readDocument(this.#file).bounds;
  }

  /** The variant as it is, at the length that the trials now have. */
  get scenario(): Scenario {
    return readDocument(this.#file).variants.get(this.variant) as Scenario;
  }

  get runs(): number {
    return this.#progress.length * this.plan.seeds;
  }

  /** Undefined if its runs would take too much work. */
  #lengthened(durationMs: number): object | undefined {
    const file = combined(this.#file, { duration: serializeDuration(durationMs) });
    const plan = this.#planOf(file, {});
    const most = Math.max(LONGEST.times * requestsOf(this.plan), LONGEST.requests * this.plan.seeds);
    return plan && requestsOf(plan) <= Math.min(most, RUN_LIMITS.requestsInAll / WHOLE_RUNS) ? file : undefined;
  }

  /** Makes all later trials this long, if that can be afforded. */
  lengthen(durationMs: number): boolean {
    const file = this.#lengthened(durationMs);
    this.#file = file ?? this.#file;
    return file !== undefined;
  }

  /** Undefined if the changes break a rule of the format, or make the run too big. */
  run(changes: object, options: TrialOptions = {}): Promise<Trial | undefined> {
    return this.#run(this.#file, changes, options);
  }

  /** More traffic or slower queries can make a herd of an expiry that the other trials need not wait for. */
  async runLongEnough(changes: object, options: TrialOptions): Promise<Trial | undefined> {
    const trial = await this.run(changes, options);
    const neededMs = trial?.doubt ? neededLengthOf(trial.scenario, this.bounds).ms : 0;
    const longer = neededMs > (trial?.scenario.duration ?? 0) && this.#lengthened(neededMs);
    return (longer && (await this.#run(longer, changes, options))) || trial;
  }

  async #run(base: object, changes: object, options: TrialOptions): Promise<Trial | undefined> {
    // Each trial is planned in its own turn of the event loop, so that a server can answer other requests in between.
    this.#turn = this.#turn.then(() => nextTurn());
    await this.#turn;
    const patch = combined(this.#ownPatch, changes);
    const file = withValue(base, ['variants', this.variant], patch) as object;
    const plan = this.#planOf(file, options);
    const extra = plan ? Math.max(0, requestsOf(plan) - requestsOf(this.plan)) : 0;
    if (!plan || extra > this.#spareRequests) return undefined;
    this.#spareRequests -= extra;

    const slot = this.#progress.push(0) - 1;
    const [report] = (await this.runPlan(plan, (done) => {
      this.#progress[slot] = done;
      // The number of trials is not known in advance, so progress approaches 1 without reaching it.
      this.onProgress(Math.tanh(sum(this.#progress) / (0.6 * USUAL_TRIALS)));
    })) as [Report];
    const scenario = readDocument(file).variants.get(this.variant) as Scenario;
    return {
      changes,
      patch,
      written: patched(this.#file, patch),
      scenario,
      report,
      ...this.#judge(report, scenario, options),
    };
  }

  #judge(report: Report, scenario: Scenario, { excerpt }: Shortcuts) {
    const result = report.variants[0] as VariantResult;
    const misses = (report.expectations ?? []).filter(({ met }) => !met);
    const isWhole = !excerpt && !(result.certain_miss && result.stopped_at_ms !== undefined);
    if (!isWhole && result.certain_miss) return { result, isWhole, misses, meets: false, doubt: undefined };
    const judged = { scenario, bounds: this.bounds, from: excerpt?.from ?? 0 };
    // An excerpt's misses may be none over the whole run, so they do not settle a doubt.
    const doubt = doubtOf(result, isWhole && misses.length > 0, judged);
    return { result, isWhole, misses, meets: doubt || !isWhole ? null : misses.length === 0, doubt };
  }

  #planOf(file: object, { seed, ...shortcuts }: TrialOptions): Plan | undefined {
    const seeds = seed === undefined ? { seed: this.plan.seed, seeds: this.plan.seeds } : { seed, seeds: 1 };
    const options = {
      ...seeds,
      variant: this.variant,
      clock: this.plan.clock,
      interval: 0,
      preset: undefined,
      sweep: undefined,
    };
    const choice = { params: file as Record<string, unknown>, written: this.plan.settings[0]?.written ?? {} };
    try {
      return planChoices(fileCase(file), [choice], options, shortcuts);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

const requestsOf = ({ settings, seeds }: Plan) => seeds * sum(settings.map(({ size }) => size.requests));

function spareRequestsOf(plan: Plan): number {
  const requests = WHOLE_RUNS * requestsOf(plan);
  if (requests <= RUN_LIMITS.requestsInAll) return RUN_LIMITS.requestsInAll - requests;
  const problem = `would make about ${formatNumber(requests)} requests in all, and the limit is ${formatNumber(RUN_LIMITS.requestsInAll)}.`;
  throw plan.seeds > 1
    ? new InputError('seeds', `${problem} Use fewer seeds.`)
    : new ScenarioTextError(`Advice ${problem} Shorten the duration.`);
}
