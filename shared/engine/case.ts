import type { z } from 'zod';
import type { Experiment } from './experiment.ts';
import type { Metrics, Report, VariantResult } from './report.ts';
import type { RunInputs, RunSize } from './run-inputs.ts';

/** The metrics that decide which variant won, the most important first. */
export type Headline = Record<string, 'lower' | 'higher'>;

/**
 * For each metric, the clause in the past tense that reports it in a verdict, and optionally another for 0.
 * {} stands for the figure, and {noun} for a count with its noun, as in "the database lost {write}".
 */
export type Wording = Record<string, [some: string, none?: string]>;

/** The event that a case is about, such as an expiry, where no parameter sets its time directly. */
interface KeyEvent {
  /** Its name, as the subject of a sentence. */
  what: string;
  at: number;
  /** When its effects have ended. */
  overAt: number;
}

export interface Variant {
  summary: string;
  /** Shown for scale, such as no cache at all or a perfect one. It is left out of the verdict. */
  reference?: boolean;
}

interface Preset {
  summary: string;
  /** As they would be typed. */
  params: Record<string, string>;
}

/** A case's one declaration. Flags, help, HTTP validation, OpenAPI and the dashboard's form all derive from it. */
export interface Case<Schema extends z.ZodObject = z.ZodObject, V extends Variant = Variant> {
  id: string;
  title: string;
  question: string;
  params: Schema;
  presets: Record<string, Preset>;
  variants: Record<string, V>;
  /** The meaning of each metric that only this case reports. */
  metrics: Record<string, string>;
  headline: Headline;
  /** How the verdict reports the case's own headline metrics. */
  wording?: Wording;
  /** The case's own metrics that can be the price of a defence, each as a noun phrase such as "{stale answer}". */
  costs?: Record<string, string>;
  /** If no duration is given, the run is extended to cover this event. If the run ends before it, there is no verdict. */
  keyEvent?(params: z.output<Schema>): KeyEvent;
  /** For variants that do not compete: a sentence about the results, instead of naming a winner. */
  conclude?(results: VariantResult[]): string;
  /** Adds the model's assumptions to the report, and the results of a scenario's `expect`. */
  annotate?(params: z.output<Schema>, results: VariantResult[]): Pick<Report, 'assumptions' | 'expectations'>;
  /** The same run as the content of a scenario file, for a case that is one. */
  asScenario?(params: z.output<Schema>, variants: string[]): object;
  /** A sweep, as it would be typed, where the point of the case is a curve. */
  curve?: string;
  /** Inputs that only the command line can supply. No HTTP request can name them. */
  inputs?: ('redis' | 'trace')[];
  /** Real threads or servers cannot run in virtual time. */
  liveOnly?: boolean;
  /** Whether a live run starts processes or threads. It then gets a process of its own, which ends with all of them. */
  startsProcesses?(params: z.output<Schema>): boolean;
  /** May throw an InputError for parameters that conflict. */
  size(params: z.output<Schema>, live: boolean, inputs: RunInputs): RunSize;
  /** Builds one variant, plays the traffic, and returns the case's own metrics. */
  run(experiment: Experiment, params: z.output<Schema>, variant: V & { name: string }): Promise<Metrics>;
}

/** Checks a declaration against its own parameters and variants. */
export function defineCase<Schema extends z.ZodObject, V extends Variant>(declared: Case<Schema, V>): Case {
  return declared as unknown as Case;
}
