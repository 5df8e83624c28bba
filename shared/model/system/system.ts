import type { Experiment } from '../../engine/experiment.ts';
import { RUN_LIMITS } from '../../engine/limits.ts';
import { endOf, targetOf, triggerOf } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import { mostQueuedCalls } from '../scenario/size.ts';
import { schedulesOf } from './arrivals.ts';
import { type CacheServer, SimulatedServer } from './cache-server.ts';
import { Clients } from './clients.ts';
import { Connections } from './connections.ts';
import { Database } from './database.ts';
import { Fleet } from './fleet.ts';
import { type Flow, flowsOf } from './flow.ts';
import { happen } from './happenings.ts';
import type { Surroundings } from './replica.ts';
import { Requests } from './requests.ts';
import { Tier } from './tier.ts';
import { WarmUp } from './warm-up.ts';

/** A scenario's system once it has run, for metrics to be read from. */
export interface System extends Surroundings {
  flows: Flow[];
  clients: Clients;
  requests: Requests;
  fleet: Fleet;
  /** When the entries that the shared cache began with expire. */
  firstExpiries: number[];
  backgroundLoads: number;
  originMetrics: ReturnType<Database['close']>;
}

/** Builds the system that a scenario describes, from the origin outwards, and plays its traffic and its events. */
export async function runSystem(experiment: Experiment, scenario: Scenario): Promise<System> {
  const { app, shared_cache, events, duration } = scenario;
  const flows = flowsOf(scenario, experiment);
  const isMortal = events.some((event) => event.do !== 'deploy' && targetOf(event, scenario) === 'replica');
  const local = app.local_cache && new Tier('local_cache', app.local_cache, scenario, flows, experiment);
  const shared =
    shared_cache &&
    (await sharedCache(new Tier('shared_cache', shared_cache, scenario, flows, experiment), isMortal, experiment));
  const warmUp = new WarmUp(app.replicas, local, experiment.random('warm-up'));
  const firstExpiries = shared ? await fill(shared.server, shared.tier, warmUp) : [];

  let backgroundLoads = 0;
  const around: Surroundings = {
    experiment,
    scenario,
    local,
    shared,
    database: new Database(experiment, scenario, flows),
    pooled: experiment.pile("calls to the replicas' pools", mostQueuedCalls(scenario)),
    isMortal,
    onBackgroundLoad: () => backgroundLoads++,
  };
  const fleet = new Fleet(around);
  for (const replica of fleet.running) {
    if (local) replica.memory?.fill(warmUp.entriesOf(local));
    replica.start();
  }

  // The queues count what waits in them. What waits for a flight, a lock, or anything frozen is counted by its client.
  const holdsAttempts =
    around.isMortal ||
    events.some((event) => event.do === 'stall' && event.target === 'shared_cache') ||
    [local, shared?.tier].some((tier) => tier && tier.coalesce !== 'none');
  const clients = new Clients(experiment, holdsAttempts ? experiment.pile('attempts') : undefined);
  const requests = new Requests(experiment, scenario, flows, fleet);
  if (!local && !shared) experiment.mostOpenRequests = RUN_LIMITS.lightPile;
  const trigger = triggerOf(scenario);
  if (trigger) experiment.measureRecoveryFrom(endOf(trigger, scenario));

  // The events first, so that one at the same moment as a request comes before it. They end when the traffic does.
  const happenings = Promise.all(events.map((event) => happen(event, fleet, around)));
  const played = experiment.play(
    ...flows.flatMap((flow) => {
      const behaviour = clients.of(flow, requests.of(flow));
      return schedulesOf(flow, duration, experiment).map((schedule) => ({ ...behaviour, schedule, tally: flow.tally }));
    }),
  );
  await Promise.race([played, happenings.then(() => played)]);
  return {
    ...around,
    flows,
    clients,
    requests,
    fleet,
    firstExpiries,
    backgroundLoads,
    originMetrics: around.database.close(),
  };
}

async function sharedCache(
  tier: Tier,
  countsLateOverwrites: boolean,
  experiment: Experiment,
): Promise<NonNullable<Surroundings['shared']>> {
  const { server: kind, standby = false, connections = Infinity } = tier.settings;
  // The client is slow to load, and few runs need it.
  const server =
    kind === 'redis'
      ? await (await import('./redis-server.ts')).realServer(experiment, standby)
      : new SimulatedServer(experiment, {
          ...tier.settings,
          room: tier.room,
          isLru: tier.isLru,
          hasEvents: tier.hasEvents,
          canFail: tier.canFail,
          countsLateOverwrites,
        });
  const limit =
    connections < Infinity ? new Connections(connections, () => experiment.mark('connections run out')) : undefined;
  return { tier, server, connections: limit };
}

async function fill(server: CacheServer, tier: Tier, warmUp: WarmUp): Promise<number[]> {
  const entries = warmUp.entriesOf(tier);
  await server.fill(entries);
  return entries.map(([, entry]) => entry.expiresAt);
}
