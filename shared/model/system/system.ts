import type { Experiment } from '../../engine/experiment.ts';
import { RUN_LIMITS } from '../../engine/limits.ts';
import { sleepUntil } from '../../library/time/clock.ts';
import { endOf, mitigationOf, phaseAt, type ScenarioEvent, triggerOf } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import { footprintsOf } from '../scenario/size.ts';
import type { Clients } from '../stages/clients/clients.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { clients } from '../stages/clients/stage.ts';
import { flowsOf } from '../stages/flow.ts';
import { type AnyStage, stagesOf } from '../stages/index.ts';
import type { Observer } from '../stages/observer.ts';
import type { Connect } from '../stages/request.ts';
import { Settings } from '../stages/settings.ts';
import type { Part, RunContext } from '../stages/stage.ts';

/** A scenario's system, for metrics to be read from once it has run. */
export interface System extends RunContext<Scenario> {
  scenario: Scenario;
  settings: Settings<Scenario>;
  /** In the order in which a request meets them. */
  stages: AnyStage[];
}

const NOTHING_BEHIND: Connect = () => {
  throw new Error('The last stage must answer every request itself');
};

/** Builds the stages that a scenario has, from the origin outwards, and plays its traffic and its events. */
export async function runSystem(
  experiment: Experiment,
  scenario: Scenario,
  observer: Observer = {},
  onBuilt?: (system: System) => void,
): Promise<System> {
  const { traffic, duration, events, phases } = scenario;
  const settings = new Settings(scenario);
  const footprints = footprintsOf(scenario, experiment.live);
  const hasCache = footprints.some(({ entries }) => entries);
  const parts = new Map<unknown, Part>();
  const system: System = {
    experiment,
    scenario,
    settings,
    observer,
    stages: stagesOf(scenario),
    flows: flowsOf(traffic, duration, experiment),
    footprint: {
      holdsRequests: footprints.some(({ holdsRequests }) => holdsRequests),
      // A queued call keeps its way back through the caches in memory, unless its replica has given it up.
      mostQueuedCalls:
        hasCache && phases.some(({ app }) => !app.timeout) ? RUN_LIMITS.inMemory : RUN_LIMITS.lightInMemory,
    },
    partOf: (stage) => parts.get(stage) as never,
  };
  if (!hasCache) experiment.mostOpenRequests = RUN_LIMITS.lightInMemory;
  // Before any part listens, since they read their flows' settings.
  settings.onChange((phase) => {
    for (const flow of system.flows) flow.settings = phase.traffic[flow.name] as TrafficSettings;
    experiment.mark('change');
  });

  let connect = NOTHING_BEHIND;
  for (const stage of system.stages.toReversed()) {
    const [part, behind]: [Part, Connect] = [await stage.build(scenario, system), connect];
    parts.set(stage, part);
    connect = (host) => part.connect(host, behind);
  }
  const handler = connect({ clock: experiment.clock, place: 0, isNew: false, onStop: [] });

  onBuilt?.(system);

  const trigger = triggerOf(scenario);
  if (trigger)
    experiment.measureRecoveryFrom(
      endOf(trigger, phaseAt(scenario, trigger.at).app.replicas),
      mitigationOf(scenario)?.at,
    );
  // The events first, so that one at the same moment as a request comes before it. They end when the traffic does.
  const happened = Promise.all(events.map((event) => deliver(event, system)));
  const played = (system.partOf(clients) as Clients).play(handler);
  experiment.clock.at(duration, () => {
    for (const part of parts.values()) part.trafficEnded?.();
  });
  await Promise.race([played, happened.then(() => played)]);
  for (const part of parts.values()) part.finish?.();
  return system;
}

async function deliver(
  event: ScenarioEvent,
  { experiment, scenario, settings, stages, partOf }: System,
): Promise<void> {
  await sleepUntil(experiment.clock, event.at);
  // Whatever else happens at the moment of a change meets the new settings.
  settings.enter(phaseAt(scenario, event.at));
  // A variant may have taken the target away.
  const stage = stages.find(({ name }) => name === event.target);
  await stage?.events?.[event.do]?.(partOf(stage), event, experiment);
}
