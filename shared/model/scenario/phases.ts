import { suggest } from '../../params/input-error.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { crowdEndOf, joinRates } from '../stages/clients/rates.ts';
import { stagesIn } from '../stages/index.ts';
import { varies } from '../stages/settings.ts';
import { checkOnlyChangeable, isChangeable } from './changeable.ts';
import { parsed } from './parse.ts';
import { isGroup, type Path, patched, withValue } from './patch.ts';
import { ensure, ScenarioError, valueAt } from './scenario-error.ts';
import { type Scenario, scenarioSchema } from './schema.ts';

// A `change` event begins a phase. Each phase is a whole scenario, which is parsed and checked in the same way as a variant.

type Change = { index: number; set: Record<string, unknown> };

/**
 * Returns the scenario's first phase, which lists all phases. `written` is the system as the file has it, after the
 * patch `variant` has been applied.
 */
export function withPhases(unchanged: Scenario, written: unknown, variant: object = {}): Scenario {
  if (!unchanged.events.some(({ set }) => set)) return unchanged;
  const events = unchanged.events.map((event) =>
    event.set ? { ...event, set: withoutRemoved(event.set, variant) } : event,
  );
  const times = new Set(events.flatMap(({ at, set }) => (set ? at : [])).sort((a, b) => a - b));
  let [content, phase] = [patched(written, { events: null }), unchanged];
  // A change at time 0 is simply how the system starts.
  const all = times.has(0) ? [] : [unchanged];
  for (const since of times) {
    const changes = events.flatMap(({ at, set }, index) => (set && at === since ? { index, set } : []));
    phase = locatingErrors(changes, () => {
      for (const { set } of changes)
        content = patched(withoutOldRates(content, set), keepingTraffics(set, phase, since));
      return phaseAfter(phase, content, since);
    });
    all.push(phase);
  }
  const phases = withWholeRates(all);
  for (const each of phases) Object.assign(each, { phases, events: events.filter(({ at, set }) => !set || at > 0) });
  return phases[0] as Scenario;
}

/** A variant may remove a cache or a kind of traffic that a change mentions. That part of the change is then dropped. */
function withoutRemoved(set: Change['set'], variant: object, path: Path = []): Change['set'] {
  const kept = Object.entries(set).flatMap(([name, member]) => {
    const key = [...path, name];
    if (isChangeable(key) || !isGroup(member) || path.length > 2) return [[name, member]];
    // Removing app only resets it to its defaults.
    return valueAt(variant, key) === null && name !== 'app' ? [] : [[name, withoutRemoved(member, variant, key)]];
  });
  return Object.fromEntries(kept);
}

/** A new ramp replaces the old one. If the two were merged, the old ramp's later points would still take effect. */
function withoutOldRates(content: unknown, set: Change['set']): unknown {
  return Object.keys(isGroup(set.traffic) ? set.traffic : {})
    .map((name) => ['traffic', name, 'rps'])
    .filter((path) => isGroup(valueAt(set, path)))
    .reduce((sofar, path) => withValue(sofar, path, undefined), content);
}

/** Traffic that a change removes stops sending, but stays in the scenario so that its earlier requests are reported. */
function keepingTraffics(set: Change['set'], { traffic: known }: Scenario, at: number): object {
  if (!isGroup(set.traffic)) return set;
  const traffic = Object.entries(set.traffic).map(([name, keys]) => {
    const path = ['traffic', name];
    const advice =
      'To start new traffic during a run, list it under traffic with rps: 0, and raise its rps in the change.';
    ensure(
      Object.hasOwn(known, name),
      path,
      `is not listed under traffic. ${suggest(name, Object.keys(known))} ${advice}`,
    );
    const crowd = known[name]?.crowd;
    ensure(
      keys !== null || !crowd || crowdEndOf(crowd) < at,
      path,
      'cannot be removed before all of its crowd has arrived. To block it, set its max_rps to 0.',
    );
    return [name, keys ?? { rps: 0 }];
  });
  return { ...set, traffic: Object.fromEntries(traffic) };
}

function phaseAfter(before: Scenario, content: unknown, since: number): Scenario {
  const system = parsed(scenarioSchema, content);
  const { events, phases, since: _, ...systemBefore } = before;
  checkOnlyChangeable({ ...systemBefore, events: [] }, system);
  const phase = { ...system, events, phases, since };
  for (const stage of stagesIn(phase)) stage.check?.(phase);
  return phase;
}

/** Points an error at the last of several simultaneous changes that sets the faulty key. */
function locatingErrors<T>(changes: Change[], read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    const { index } = changes.findLast(({ set }) => valueAt(set, error.path) !== undefined) ?? (changes[0] as Change);
    throw new ScenarioError(['events', index, 'set', ...error.path], error.problem);
  }
}

/** Arrivals and the size of a run are worked out in advance, so every phase gets the rate curve of the whole run. */
function withWholeRates(phases: Scenario[]): Scenario[] {
  const rates = Object.keys((phases[0] as Scenario).traffic).flatMap((name) => {
    const segments = phases.map(({ since, traffic }) => ({ since, rps: traffic[name]?.rps }));
    return varies(segments, ({ rps }) => rps) ? [[name, joinRates(segments)] as const] : [];
  });
  return phases.map((phase) => {
    const changed = rates.map(([name, rps]) => [name, { ...(phase.traffic[name] as TrafficSettings), rps }]);
    return { ...phase, traffic: { ...phase.traffic, ...Object.fromEntries(changed) } };
  });
}
