import type { Case } from '../../../shared/engine/case.ts';
import { type Plan, parseSweep, planChoices, runOptions } from '../../../shared/engine/plan.ts';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import { fileCase } from '../../../shared/model/scenario/file-case.ts';
import { type Path, withValue } from '../../../shared/model/scenario/patch.ts';
import { ScenarioError, valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { ScenarioText, ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import { InputError, quote } from '../../../shared/params/input-error.ts';
import { parseParams, type RawParams } from '../../../shared/params/parse.ts';
import { and } from '../../../shared/stats/format.ts';

export const fileOptions = runOptions({ variants: {}, presets: {} }).omit({ preset: true });

/** A value from the command line, for one key of the file. */
interface Change {
  flag: 'set' | 'sweep';
  key: string;
  typed: string;
}

export interface PlannedScenario {
  declared: Case;
  plan: Plan;
  notes: string[];
  scenario: { content: object; source: string };
}

/** Checks a scenario, and plans its run. An error names the line, or the flag, that is at fault. */
export function planScenario(source: string, raw: RawParams, sets: string[] = []): PlannedScenario {
  const options = parseParams(fileOptions, raw);
  const text = new ScenarioText(source);
  const sweep = options.sweep === undefined ? undefined : parseSweep(options.sweep);
  const changes = sets.map(changeOf);
  const runs = sweep?.values.map((typed): Change[] => [...changes, { flag: 'sweep', key: sweep.name, typed }]) ?? [
    changes,
  ];

  const choices = runs.map((applied) =>
    locatingErrors(text, applied, () => {
      const params = applied.reduce(
        (content, change) => withValue(content, pathOf(change), typedValue(change)),
        text.content,
      );
      readDocument(params);
      return {
        params: params as Record<string, unknown>,
        written: Object.fromEntries(
          applied.map(({ key, typed }) => [key, /^\d+(\.\d+)?$/.test(typed) ? Number(typed) : typed]),
        ),
      };
    }),
  );
  const content = choices[0]?.params ?? {};
  const declared = fileCase(content);
  const plan = locatingErrors(text, [], () =>
    planChoices(declared, choices, { ...options, preset: undefined, swept: sweep?.name }),
  );
  const notes = (runs[0] ?? []).flatMap((change) => overruled(change, content, plan.variants));
  return { declared, plan, notes, scenario: { content, source } };
}

/** Variants that a case shows only for comparison. A file that was printed from that case has them too. */
export const REFERENCE_VARIANTS = ['no-cache'];

/** The variant that stands for the user's system, in advice and in a diagram. */
export function mainVariantOf({ variants }: Pick<Plan, 'variants'>): string {
  return variants.find((name) => !REFERENCE_VARIANTS.includes(name)) ?? (variants[0] as string);
}

/** Variants are merged last, so one that sets the key keeps its own value. If they all do, the flag is an error. */
function overruled(change: Change, content: unknown, variants: string[]): string[] {
  const keeping = variants.filter((name) => valueAt(content, ['variants', name, ...pathOf(change)]) !== undefined);
  if (keeping.length === 0) return [];
  const advice = `To change that, use variants.${keeping[0]}.${change.key}.`;
  if (keeping.length < variants.length)
    return [`${change.key} is not changed in ${and.format(keeping)}, where the variant sets its own value. ${advice}`];
  throw new InputError(
    change.flag,
    `${change.key} would change nothing, since each variant sets its own value. ${advice}`,
  );
}

function changeOf(typed: string): Change {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(typed) ?? [];
  if (!key || !value)
    throw new InputError('set', `accepts a key and a value, as in app.replicas=20, not ${quote(typed)}.`);
  return { flag: 'set', key: key.trim(), typed: value };
}

/** The name of a traffic's metric has a dot of its own. */
const pathOf = ({ key }: Change): Path =>
  key.startsWith('expect.') ? ['expect', key.slice('expect.'.length)] : key.split('.');

export const pathOfSet = (typed: string) => pathOf(changeOf(typed));

/** As it would be read in the file. null removes the key, except in a variant, where null is itself the change. */
function typedValue(change: Change): unknown {
  try {
    return (
      new ScenarioText(change.typed).content ??
      (pathOf(change)[0] === 'variants' && pathOf(change).length > 2 ? null : undefined)
    );
  } catch {
    // Such as ">= 99%", which needs no quotes of its own here.
    return change.typed;
  }
}

/** Reports an error in the scenario against the line of the file, or the flag, that caused it. */
function locatingErrors<T>(text: ScenarioText, changes: Change[], check: () => T): T {
  try {
    return check();
  } catch (error) {
    const fault = asScenarioError(error);
    const inPatch = fault.variant === undefined ? undefined : text.locate(['variants', fault.variant, ...fault.path]);
    const inBase = text.locate(fault.path);
    // A variant that does not set the key has only inherited the error.
    const isInPatch = inPatch !== undefined && inPatch.depth > 2 && inPatch.depth - 2 >= inBase.depth;
    const message = `${fault.message}${inPatch && inPatch.depth >= 2 ? ` (This is in the variant ${fault.variant}.)` : ''}`;
    const [faultKey, fullKey] = [fault.path.join('.'), ['variants', fault.variant, ...fault.path].join('.')];
    const overlaps = (key: string, other: string) =>
      `${key}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${key}.`);
    // A flag with a misspelt name makes a new group, which then lacks something.
    const missing = fault.path.slice(0, inBase.depth + 1).join('.');
    const madeIt = inBase.depth < fault.path.length - 1 && changes.findLast(({ key }) => overlaps(key, missing));
    if (madeIt && !overlaps(madeIt.key, faultKey))
      throw new InputError(madeIt.flag, `${madeIt.key}: The file has no ${missing}, so ${message}`);
    const change = changes.findLast(({ key }) => (!isInPatch && overlaps(key, faultKey)) || overlaps(key, fullKey));
    if (change) throw new InputError(change.flag, `${change.key}=${change.typed}: ${message}`);
    throw new ScenarioTextError(message, (isInPatch ? inPatch : inBase).line);
  }
}

/** The engine's limits name a case's parameters. In a file, those are keys. */
function asScenarioError(error: unknown): ScenarioError {
  if (error instanceof ScenarioError) return error;
  const key =
    error instanceof InputError && { rps: 'traffic', timeout: 'traffic', duration: 'duration' }[error.parameter];
  if (!key) throw error;
  return new ScenarioError([key], (error as InputError).problem);
}
