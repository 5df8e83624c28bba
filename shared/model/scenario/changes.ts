import { isDeepStrictEqual } from 'node:util';
import { and } from '../../stats/format.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { spliced } from '../stages/clients/rates.ts';
import { STAGES, stagesIn } from '../stages/index.ts';
import { varies } from '../stages/settings.ts';
import { parsed } from './parse.ts';
import { isGroup, type Path, patched } from './patch.ts';
import { ScenarioError } from './scenario-error.ts';
import { type Scenario, scenarioSchema } from './schema.ts';

// A `change` event begins a phase. Each phase is a whole scenario, which is read and checked as a variant is.

const CHANGEABLE = STAGES.flatMap(({ changeable = [] }) => changeable.map((key) => key.split('.')));

const agree = (pattern: string[], path: Path) =>
  pattern.slice(0, path.length).every((step, at) => step === '*' || step === path[at]);

/** Whether a change may set this key, and so everything under it. */
export const isChangeable = (path: Path) => CHANGEABLE.some((key) => key.length <= path.length && agree(key, path));

/** The names directly under a group of keys that lead to something changeable. */
export const changeableIn = (group: Path) => [
  ...new Set(CHANGEABLE.filter((key) => agree(key, group)).flatMap((key) => key[group.length] ?? [])),
];

/** The scenario's first phase, which has the list of them all. `written` is its system in the file's own words. */
export function withPhases(unchanged: Scenario, written: unknown): Scenario {
  const changes = [...unchanged.events.entries()].filter(([, { set }]) => set).sort(([, a], [, b]) => a.at - b.at);
  if (changes.length === 0) return unchanged;
  let [content, before] = [patched(written, { events: null }), unchanged];
  const all = [unchanged];
  for (const [index, { at, set }] of changes) {
    content = patched(content, keepingTraffics(set as object));
    before = inChange(index, () => phaseAfter(before, content, at));
    all.push(before);
  }
  // Of phases that begin together only the last holds. So a change at time 0 is simply how the system starts.
  const phases = withWholeRates(all.filter(({ since }, index) => since !== all[index + 1]?.since));
  const events = unchanged.events.filter(({ at, set }) => !set || at > 0);
  for (const phase of phases) Object.assign(phase, { phases, events });
  return phases[0] as Scenario;
}

/** A traffic that a change removes stops sending. It stays in the scenario for the sake of its requests so far. */
function keepingTraffics(set: { traffic?: unknown }): object {
  if (!isGroup(set.traffic)) return set;
  const traffic = Object.entries(set.traffic).map(([name, keys]) => [name, keys ?? { rps: 0, crowd: null }]);
  return { ...set, traffic: Object.fromEntries(traffic) };
}

function phaseAfter(before: Scenario, content: unknown, since: number): Scenario {
  const system = parsed(scenarioSchema, content);
  checkOnlyChangeable({ ...before, events: [] }, { ...system, since: before.since, phases: before.phases }, []);
  const phase = { ...before, ...system, events: before.events, since };
  for (const stage of stagesIn(phase)) stage.check?.(phase);
  return phase;
}

function checkOnlyChangeable(before: unknown, after: unknown, path: Path): void {
  if (isChangeable(path) || isDeepStrictEqual(before, after)) return;
  const hasChangeable = changeableIn(path).length > 0;
  if (!hasChangeable || !isGroup(before) || !isGroup(after)) throw fixedKeyError(path, hasChangeable);
  for (const key of Object.keys({ ...before, ...after })) checkOnlyChangeable(before[key], after[key], [...path, key]);
}

function fixedKeyError(path: Path, isWholePart: boolean): ScenarioError {
  if (isWholePart) {
    const advice =
      path[0] === 'traffic'
        ? 'Put it in the file with rps: 0, and change its rps.'
        : 'To compare the system with and without it, use a variant.';
    return new ScenarioError(path, `cannot be added or removed during a run. ${advice}`);
  }
  const group = path.slice(0, -1);
  const others = and.format(changeableIn(group));
  const where = group.length > 0 ? `Under ${group.join('.')}, a change can set` : 'A change can set keys under';
  return new ScenarioError(path, `cannot change during a run. ${where} ${others}.`);
}

function inChange<T>(index: number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    throw new ScenarioError(['events', index, 'set', ...error.path], error.problem);
  }
}

/** Arrivals and the size of a run are worked out in advance. So every phase gets each traffic's rate over the whole run. */
function withWholeRates(phases: Scenario[]): Scenario[] {
  const rates = Object.keys((phases[0] as Scenario).traffic).flatMap((name) => {
    const spells = phases.map(({ since, traffic }) => ({ since, rps: traffic[name]?.rps }));
    return varies(spells, ({ rps }) => rps) ? [[name, spliced(spells)] as const] : [];
  });
  return phases.map((phase) => {
    const changed = rates.map(([name, rps]) => [name, { ...(phase.traffic[name] as TrafficSettings), rps }]);
    return { ...phase, traffic: { ...phase.traffic, ...Object.fromEntries(changed) } };
  });
}

/** Each key that a change sets, with its value as it was written. */
export function keysSetBy(set: unknown, path: Path = []): [key: string, value: unknown][] {
  // A ramp or a spread of costs is one value.
  const isOneValue = !isGroup(set) || (path.length === 3 && ['rps', 'cost'].includes(String(path[2])));
  if (isOneValue || Object.keys(set).length === 0) return [[path.join('.'), set]];
  return Object.entries(set).flatMap(([name, member]) => keysSetBy(member, [...path, name]));
}

/** A value of `keysSetBy`, as words. */
export function valueText(value: unknown): string {
  if (value === null) return 'none';
  if (!isGroup(value)) return String(value);
  const members = Object.entries(value).map(([name, member]) => `${name}: ${valueText(member)}`);
  return members.length > 0 ? `{ ${members.join(', ')} }` : 'its defaults';
}
