import { z } from 'zod';
import { asWritten, choice, duration, integer, optionalText } from '../params/fields.ts';
import { InputError, quote, suggest } from '../params/input-error.ts';
import { parseNames, parseParams, type RawParams } from '../params/parse.ts';
import { formatNumber } from '../stats/format.ts';
import { roundStep } from '../stats/histogram.ts';
import { sum } from '../stats/numbers.ts';
import type { Case } from './case.ts';
import type { Inputs, Size } from './givens.ts';
import { checkLimits, RUN_LIMITS } from './limits.ts';
import type { ClockKind, Report } from './report.ts';

/** One set of parameters. A sweep has several. */
export interface Setting {
  params: Record<string, unknown>;
  /** As the report shows them. */
  written: Report['params'];
  size: Size;
  intervalMs: number;
  startsProcesses: boolean;
}

/** A request to run a case, checked and complete. Plain data, so that it can cross to a thread. */
export interface Plan {
  caseId: string;
  variants: string[];
  clock: ClockKind;
  seed: number;
  /** How many, from `seed` on. */
  seeds: number;
  inputs: Inputs;
  settings: Setting[];
  swept: string | undefined;
}

/** What every case takes beside its own parameters. */
export function runOptions({ variants, presets, liveOnly }: Pick<Case, 'variants' | 'presets' | 'liveOnly'>) {
  const names = (of: object) => Object.keys(of).join(', ') || 'none here';
  const listed = Object.keys(variants).length > 0 ? ` (${names(variants)})` : '';
  return z.object({
    variant: optionalText(`Variants to run, with commas between${listed}. Default: all.`, 500),
    preset: optionalText(`A named set-up (${names(presets)}). Other parameters override it.`, 100),
    seed: integer('Decides every random draw.', 1, 0, 2 ** 32 - 1),
    seeds: integer('Run this many seeds, and show the median and the range.', 1, 1, RUN_LIMITS.seeds),
    clock: choice('Simulated or real time.', liveOnly ? ['live'] : ['virtual', 'live']),
    sweep: optionalText(
      'Run once for each value of a parameter, as in ttl=10s,60s,1h, or for a file origin.pool=20,40.',
      500,
    ),
    interval: duration("The timeline's step. 0s chooses one.", '0s', '0s', '1h'),
  });
}

export function allParams(declared: Case) {
  return z.object({ ...declared.params.shape, ...runOptions(declared).shape });
}

/** Turns what a user typed into a plan, or throws an InputError. Nothing has started either way. */
export function planRun(declared: Case, raw: RawParams, inputs: Inputs = {}): Plan {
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
    const overAt = hasDuration ? 0 : Math.max(...all.map((params) => declared.awaited?.(params).overAt ?? 0));
    const choices = all.map((params) => {
      if (overAt > Number(params.duration)) params.duration = Math.ceil(overAt / 1000) * 1000;
      return { params, written: asWritten(declared.params, params) };
    });
    return planChoices(declared, choices, { ...options, swept }, inputs);
  } catch (error) {
    // That parameter's value was typed in the sweep, so that is where to mend it.
    if (!(error instanceof InputError) || error.parameter !== swept) throw error;
    throw new InputError('sweep', `has a value that is not allowed: ${error.message}`);
  }
}

export type RunOptions = z.output<ReturnType<typeof runOptions>>;

/** Checks each choice of parameters against the limits. */
export function planChoices(
  declared: Case,
  choices: Pick<Setting, 'params' | 'written'>[],
  options: RunOptions & { swept?: string },
  inputs: Inputs = {},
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
    const problem = `would make ${formatNumber(requests)} requests in all, and the limit is ${limit}. Name fewer.`;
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

function chooseInterval({ duration, timeout, interval = roundStep(duration || timeout, 200) }: Size): number {
  return Math.max(interval, roundStep(duration + timeout, RUN_LIMITS.timelinePoints));
}

function presetParams({ presets }: Case, name: string | undefined): RawParams {
  if (name === undefined) return {};
  if (Object.hasOwn(presets, name)) return presets[name]?.params ?? {};
  throw new InputError('preset', `has no ${quote(name)}. ${suggest(name, Object.keys(presets))}`);
}

export function parseSweep(typed: string): { name: string; values: string[] } {
  const [, written, list] = /^([^=]+)=(.+)$/.exec(typed) ?? [];
  const values = list?.split(',').map((value) => value.trim()) ?? [];
  if (!written || values.some((value) => /^(0\d|$)/.test(value)) || values.length > RUN_LIMITS.sweepValues) {
    const form = `a parameter and up to ${RUN_LIMITS.sweepValues} values with no comma of their own, as in ttl=10s,60s,1h`;
    throw new InputError('sweep', `accepts ${form}, not ${quote(typed)}.`);
  }
  return { name: written.trim(), values };
}

function sweptParameter({ params }: Case, written: string): string {
  const name = written.replaceAll('-', '_');
  if (Object.hasOwn(params.shape, name)) return name;
  throw new InputError('sweep', `cannot vary ${quote(name)}. ${suggest(name, Object.keys(params.shape))}`);
}
