import type { FieldValue, LogEntry } from './shapes/entry.ts';
import { type DurationUnit, unitOf } from './values.ts';

/** A log can have unbounded field names, for example from queries. Its real fields appear well before this many. */
const MOST_NAMES = 10_000;
/** Of names that end alike, as in stock.<id>.status, only the shallowest can be what is sought. */
const MOST_ALIKE = 20;
/** A client can put any name and any value into these. */
const CLIENTS_OWN = /(^|\.)(query|params|body|cookies|(req|request)[._]?headers)\.|^headers\./i;

export interface FieldName {
  written: string;
  /** What lies between its dots, without case, punctuation or unit. */
  steps: string[];
  unit: DurationUnit | undefined;
}

export interface LogField {
  name: FieldName;
  value: FieldValue;
}

function parseName(written: string): FieldName {
  const steps = written.split('.').map(
    (step) =>
      step
        .replace(/([a-z\d])([A-Z])/g, '$1 $2')
        .toLowerCase()
        .match(/[a-zµ\d]+/g) ?? ([] as string[]),
  );
  const last = steps.at(-1) as string[];
  const unit = last.length > 1 ? unitOf(last.at(-1) as string) : undefined;
  if (unit) last.splice(last.at(-2) === 'in' ? -2 : -1);
  return { written, steps: steps.map((step) => step.join('')), unit };
}

const endsWith = ({ steps, unit }: FieldName, wanted: FieldName) =>
  (!wanted.unit || wanted.unit === unit) &&
  wanted.steps.every((step, at) => step === steps.at(at - wanted.steps.length));

/**
 * Finds fields by name. A name matches at any depth, in any case and spelling, and with any unit at its end: `status_code`
 * finds `res.statusCode`, and `duration` finds `Duration (ms)`. The shallowest match comes first.
 */
export class FieldIndex {
  readonly #seen = new Set<string>();
  readonly #byLastStep = new Map<string, FieldName[]>();
  /** The last steps of the names that have been asked for. */
  readonly #sought = new Set<string>();
  readonly #matches = new Map<readonly string[], FieldName[]>();

  /** A name must be registered here before it can be found. */
  learn(names: Iterable<string>): void {
    for (const written of names) {
      if (this.#seen.has(written) || this.#seen.size >= MOST_NAMES) continue;
      this.#seen.add(written);
      const name = parseName(written);
      const last = name.steps.at(-1) as string;
      const alike = [...(this.#byLastStep.get(last) ?? []), name].sort((a, b) => a.steps.length - b.steps.length);
      this.#byLastStep.set(last, alike.slice(0, MOST_ALIKE));
      if (this.#sought.has(last) && alike.indexOf(name) < MOST_ALIKE) this.#matches.clear();
    }
  }

  /** The answer is remembered by the list's identity, so keep the list. */
  matching(wanted: readonly string[]): FieldName[] {
    let matches = this.#matches.get(wanted);
    if (!matches) {
      const names = wanted.map(parseName);
      for (const { steps } of names) this.#sought.add(steps.at(-1) as string);
      const ranked = names.flatMap((sought) =>
        (this.#byLastStep.get(sought.steps.at(-1) as string) ?? [])
          .filter(
            (name) => endsWith(name, sought) && (!CLIENTS_OWN.test(name.written) || CLIENTS_OWN.test(sought.written)),
          )
          // By their names too, so that the order of a log's lines cannot matter.
          .sort((a, b) => a.written.localeCompare(b.written, 'en'))
          .map((name) => ({ name, depth: name.steps.length - sought.steps.length })),
      );
      matches = [...new Set(ranked.sort((a, b) => a.depth - b.depth).map(({ name }) => name))];
      this.#matches.set(wanted, matches);
    }
    return matches;
  }

  /** The first of an entry's matching fields that `accepts`. */
  find(
    entry: LogEntry,
    wanted: readonly string[],
    accepts?: (value: FieldValue, name: FieldName) => unknown,
  ): LogField | undefined {
    for (const name of this.matching(wanted)) {
      const value = entry.fields.get(name.written);
      if (value !== undefined && (!accepts || accepts(value, name))) return { name, value };
    }
    return undefined;
  }
}
