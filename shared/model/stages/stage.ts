import type { Experiment } from '../../engine/experiment.ts';
import type { MetricInfo } from '../../engine/metrics.ts';
import { sleep } from '../../library/time/clock.ts';
import type { ScenarioEvent } from '../scenario/events.ts';
import type { Path } from '../scenario/patch.ts';
import type { TrafficSettings } from './clients/keys.ts';
import type { Flow } from './flow.ts';
import type { Observer } from './observer.ts';
import type { Connect, Handler, Host } from './request.ts';
import type { Settings } from './settings.ts';

// A simulated system is a list of stages, which a request meets in order. A `Stage` is the static definition of one.
// For each run it builds a `Part`, which holds the state and passes requests on.

/** The keys of a scenario that every stage may read. Each stage adds its own keys to these. */
export interface BaseScenario {
  duration: number;
  traffic: Record<string, TrafficSettings>;
  app: { replicas: number };
  events: ScenarioEvent[];
  /** The system at the start, and after each `change` event. A run is built from the first. */
  phases: this[];
  /** When this phase begins. */
  since: number;
}

export interface Stage<Scenario extends BaseScenario, P extends Part<Scenario> = Part<Scenario>> {
  /** The name that an event's `target` uses. */
  name: string;
  /** A stage that is in none of a scenario's phases is not built, and none of its other members is used. */
  isIn(scenario: Scenario): boolean;
  /** The keys that a `change` may set, with * for a traffic's name. Its part follows them through `run.settings`. */
  changeable?: string[];
  /** Throws a ScenarioError for keys that conflict. It is called for each phase. */
  check?(scenario: Scenario): void;
  /** May throw a ScenarioError if the stage is too big, or cannot run on this clock. */
  footprint?(scenario: Scenario, live: boolean): Footprint;
  /** The stage's assumptions, as sentences for the report. */
  assumptions?(scenario: Scenario): Fact[];
  /** Its own boxes in the diagram. */
  boxes?(scenario: Scenario): Box[];
  /** Its lines in the replicas' box, if it has no box of its own. */
  facts?(scenario: Scenario): Fact[];
  /** What it does at each kind of event that it accepts. */
  events?: { [Kind in ScenarioEvent['do']]?: (part: P, event: ScenarioEvent, experiment: Experiment) => unknown };
  metrics?: Record<string, Metric<P, Scenario>>;
  build(scenario: Scenario, run: RunContext<Scenario>): P | Promise<P>;
}

export interface Part<Scenario = BaseScenario> {
  /** Creates the part's handler on one host. `next` creates the handler of the following stage. */
  connect(host: Host, next: Connect): Handler;
  /** Called when the last request has been sent. */
  trafficEnded?(): void;
  /** Tells the experiment what only the end of the run can show. */
  finish?(): void;
  /** What ran out of capacity here, if anything, as a clause that follows "because". */
  bottleneck?(troubledPhase: Scenario): string | undefined;
}

/** What a part is built with. */
export interface RunContext<Scenario extends BaseScenario = BaseScenario> {
  experiment: Experiment;
  settings: Omit<Settings<Scenario>, 'enter'>;
  flows: Flow[];
  observer: Observer;
  /** The combined footprint of all stages. */
  footprint: Required<Pick<Footprint, 'holdsRequests'>> & { mostQueuedCalls: number };
  /** Parts are built from the origin outwards, so a part can find those behind it. */
  partOf<P>(stage: { build(...given: never[]): P | Promise<P> }): P | undefined;
}

/** A stage's share of the size of a run. */
export interface Footprint {
  /** Work in addition to the requests, in steps that each cost about as much to simulate as a request. */
  steps?: { byRequests: number; byTimers: number };
  /** Cache entries, and the key to blame if there are too many. */
  entries?: { count: number; path: Path };
  /** Whether a request can wait here with no queue to count it: for a flight, a lock, or anything frozen. */
  holdsRequests?: boolean;
}

export interface Metric<P, Scenario = unknown> extends MetricInfo {
  /** By default it is reported wherever its stage is. */
  isIn?(scenario: Scenario): boolean;
  /** It is also reported for each traffic, as NAME.metric. */
  isPerTraffic?: boolean;
  read(part: P, flows: Flow[]): number | null;
}

/** A line of text, or something false where the line does not apply. */
export type Fact = string | false | 0 | undefined;

interface Box {
  title: string;
  /** The group of keys that it stands for, such as app.local_cache. */
  keys: string;
  facts: Fact[];
}

/** Marks the start of an event on the timeline, and once its time is up, runs `end` and marks that. */
export async function during(
  experiment: Experiment,
  event: ScenarioEvent,
  [begins, ends]: [string, string],
  end: () => unknown = () => {},
): Promise<void> {
  experiment.mark(begins);
  await sleep(experiment.clock, event.for ?? 0);
  await end();
  experiment.mark(ends);
}
