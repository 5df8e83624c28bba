import { z } from 'zod';
import { asWritten, choice, duration, integer, optionalText } from '../params/fields.ts';
import { InputError, quote, suggest } from '../params/input-error.ts';
import { parseNames, parseParams, type RawParams } from '../params/parse.ts';
import { formatNumber } from '../stats/format.ts';
import { roundStep } from '../stats/histogram.ts';
import { sum } from '../stats/numbers.ts';
import type { Case } from './case.ts';
import { checkLimits, RUN_LIMITS } from './limits.ts';
import type { ClockKind, Report } from './report.ts';
import type { RunInputs, RunSize } from './run-inputs.ts';

/** One set of parameters. A sweep has several. */
export interface ParameterSet {
  params: Record<string, unknown>;
  /** As the report shows them. */
  written: Report['params'];
  size: RunSize;
  intervalMs: number;
  startsProcesses: boolean;
}

/** A request to run a case, checked and complete. Plain data, so that it can cross to a thread. */
export interface Plan {
  caseId: string;
  variants: string[];
  clock: ClockKind;
  seed: number;
  /** How many consecutive seeds to run, starting at `seed`. */
  seeds: number;
  inputs: RunInputs;
  settings: ParameterSet[];
  swept: string | undefined;
}

/** The options that every case takes in addition to its own parameters. */
export function runOptions({ variants, presets, liveOnly }: Pick<Case, 'variants' | 'presets' | 'liveOnly'>) {
  const names = (of: object) => Object.keys(of).join(', ') || 'this one has none';
  const listed = Object.keys(variants).length > 0 ? ` (${names(variants)})` : '';
  return z.object({
    variant: optionalText(`The variants to run, separated by commas${listed}. By default, all of them run.`, 500),
    preset: optionalText(
      `A named set of parameters (${names(presets)}). Any parameter that you give overrides it.`,
      100,
    ),
    seed: integer('The seed for all random numbers. The same seed gives the same result.', 1, 0, 2 ** 32 - 1),
    seeds: integer('Repeats the run with this many seeds, and shows the median and the range.', 1, 1, RUN_LIMITS.seeds),
    clock: choice(
      'Whether the run uses simulated (virtual) or real (live) time.',
      liveOnly ? ['live'] : ['virtual', 'live'],
    ),
    sweep: optionalText(
      'Runs once for each value of a parameter, as in ttl=10s,60s,1h. For a scenario file, name a key, as in origin.pool=20,40.',
      500,
    ),
    interval: duration(
      'The length of each step of the timeline. With 0s, it is chosen automatically.',
      '0s',
      '0s',
      '1h',
    ),
  });
}

export function allParams(declared: Case) {
  return z.object({ ...declared.params.shape, ...runOptions(declared).shape });
}

/** Turns what a user typed into a plan, or throws an InputError. It starts nothing. */
export function planRun(declared: Case, raw: RawParams, inputs: RunInputs = {}): Plan {
  const options = parseParams(allParams(declared), raw);
  const typed = Object.entries(raw).filter(
    ([name, value]) => name in declared.params.shape && String(value).trim() !== '',
  );
  const base = { ...presetParams(declared, options.preset), ...Object.fromEntries(typed) };
  const sweep = options.sweep === undefined ? undefined : parseSweep(options.sweep);
  const swept = sweep && sweptParameter(declared, sweep.name);

  const hasDuration = swept === 'duration' || typed.some(([name]) => name === 'duration');
  try {
    const all = (sweep?.values.map((value) => ({ ...base, [swept as string]: value })) ?? [base]).map((written) =>
      parseParams(declared.params, written),
    );
    // Every point of a sweep runs for the same time. Otherwise its counts would grow with the value that is swept.
    const overAt = hasDuration ? 0 : Math.max(...all.map((params) => declared.keyEvent?.(params).overAt ?? 0));
    const choices = all.map((params) => {
      if (overAt > Number(params.duration)) params.duration = Math.ceil(overAt / 1000) * 1000;
      return { params, written: asWritten(declared.params, params) };
    });
    return planChoices(declared, choices, { ...options, swept }, inputs);
  } catch (error) {
    // The bad value was typed in the sweep, so the error must point there.
    if (!(error instanceof InputError) || error.parameter !== swept) throw error;
    throw new InputError('sweep', `has a value that is not allowed: ${error.message}`);
  }
}

export type RunOptions = z.output<ReturnType<typeof runOptions>>;

/** Checks each choice of parameters against the limits. */
export function planChoices(
  declared: Case,
  choices: Pick<ParameterSet, 'params' | 'written'>[],
  options: RunOptions & { swept?: string },
  inputs: RunInputs = {},
): Plan {
  const variants = parseNames('variant', options.variant, Object.keys(declared.variants));
  const live = options.clock === 'live';
  const settings = choices.map((choice) => {
    const size = declared.size(choice.params, live, inputs);
    const intervalMs = options.interval || chooseInterval(size);
    checkLimits(size, intervalMs, live, 'duration' in choice.params);
    return { ...choice, size, intervalMs, startsProcesses: live && Boolean(declared.startsProcesses?.(choice.params)) };
  });

  const requests = options.seeds * variants.length * sum(settings.map(({ size }) => size.requests));
  if (requests > RUN_LIMITS.requestsInAll) {
    const limit = formatNumber(RUN_LIMITS.requestsInAll);
    const problem = `would make ${formatNumber(requests)} requests in all, and the limit is ${limit}. Run fewer variants, seeds or sweep values.`;
    throw new InputError(options.seeds > 1 ? 'seeds' : options.swept ? 'sweep' : 'variant', problem);
  }
  return {
    caseId: declared.id,
    variants,
    clock: options.clock,
    seed: options.seed,
    seeds: options.seeds,
    inputs,
    settings,
    swept: options.swept,
  };
}

function chooseInterval({ duration, timeout, interval = roundStep(duration || timeout, 200) }: RunSize): number {
  return Math.max(interval, roundStep(duration + timeout, RUN_LIMITS.timelinePoints));
}

function presetParams({ presets }: Case, name: string | undefined): RawParams {
  if (name === undefined) return {};
  if (Object.hasOwn(presets, name)) return presets[name]?.params ?? {};
  throw new InputError('preset', `cannot be ${quote(name)}. ${suggest(name, Object.keys(presets))}`);
}

export function parseSweep(typed: string): { name: string; values: string[] } {
  const [, written, list] = /^([^=]+)=(.+)$/.exec(typed) ?? [];
  const values = list?.split(',').map((value) => value.trim()) ?? [];
  if (!written || values.some((value) => /^(0\d|$)/.test(value)) || values.length > RUN_LIMITS.sweepValues) {
    const form = `a parameter and up to ${RUN_LIMITS.sweepValues} values, written without thousands separators, as in ttl=10s,60s,1h`;
    throw new InputError('sweep', `accepts ${form}, not ${quote(typed)}.`);
  }
  return { name: written.trim(), values };
}

function sweptParameter({ params }: Case, written: string): string {
  const name = written.replaceAll('-', '_');
  if (Object.hasOwn(params.shape, name)) return name;
  throw new InputError('sweep', `cannot vary ${quote(name)}. ${suggest(name, Object.keys(params.shape))}`);
}
