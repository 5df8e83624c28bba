import { WAIT_PLACES, waitPlaces } from '../../engine/wait-places.ts';
import { formatDuration } from '../../stats/duration.ts';
import { plural } from '../../stats/format.ts';
import { times } from '../../stats/numbers.ts';
import { type Parsed, wholeOrUnlimited } from '../scenario/values.ts';
import type { Flow } from './flow.ts';
import type { OriginScenario } from './origin/capacity.ts';
import { origin } from './origin/stage.ts';
import { boundedPatienceMs, mainFlowOf, Overload } from './overload.ts';
import { pool } from './pool.ts';
import { type Connect, gaugeIn, type Handler, type Host } from './request.ts';
import { Slots } from './slots.ts';
import type { Part, RunContext, Stage } from './stage.ts';

export const workerKeys = {
  workers: wholeOrUnlimited(1, 1_000_000)
    .prefault('unlimited')
    .describe(
      'How many requests one replica handles at once: its threads or processes. Further requests queue, even those that would be cache hits.',
    ),
};

type Scenario = OriginScenario & { app: Parsed<typeof workerKeys> };

const EVENT_VERBS: Record<string, string> = { stall: 'stalled', slow: 'slowed down', crash: 'crashed' };

/** The worker queues at one replica index: that of the current replica, and those of replaced ones that are still draining. */
class Place {
  readonly queues = new Set<Slots>();
  readonly overload: Overload;

  constructor(duration: number) {
    this.overload = new Overload(Infinity, duration);
  }

  get longestWaitMs(): number {
    let longest = 0;
    for (const queue of this.queues) longest = Math.max(longest, queue.longestWaitMs);
    return longest;
  }

  update(now: number, patienceMs: number): void {
    this.overload.limit = patienceMs;
    this.overload.update(now, this.longestWaitMs);
  }
}

/** A request holds its worker while it waits for any later stage, even after its client has left. */
class Workers implements Part<Scenario> {
  readonly #places: Place[];
  readonly #queued;
  /** The timeout of the main traffic, and the shortest timeout of any traffic. */
  readonly #patienceMs: { readonly current: { main: number; least: number } };
  /** Why they first ran out, as the end of a sentence. */
  #firstCause: string | undefined;

  constructor(
    { phases, duration }: Scenario,
    private readonly run: RunContext<Scenario>,
  ) {
    const patienceOf = ({ settings }: Flow) => boundedPatienceMs(settings.timeout);
    const main = mainFlowOf(run.flows, duration);
    this.#queued = run.experiment.boundedCounter('requests for a worker');
    this.#patienceMs = run.settings.derive(
      () => run.flows.map(patienceOf),
      (all) => ({ main: patienceOf(main), least: Math.min(...all) }),
    );
    this.#places = times(Math.max(...phases.map(({ app }) => app.replicas)), () => new Place(duration));
  }

  /** Queues are updated only when they change, so one that is stuck needs a last update. */
  trafficEnded(): void {
    for (const place of this.#places) this.#update(place);
  }

  connect(host: Host, connectNext: Connect): Handler {
    const { clock } = host;
    const next = connectNext(host);
    const place = this.#places[host.place] as Place;
    const gauge = gaugeIn(host, this.run.experiment.gauge('worker'));
    const waiting = (change: number) => {
      gauge(change);
      this.#update(place);
    };
    const { settings } = this.run;
    const slots = new Slots(clock, { pool: settings.current.app.workers, queued: this.#queued, waiting });
    settings.onChange(({ app }) => slots.change({ pool: app.workers }), host);
    place.queues.add(slots);
    host.onStop.push(({ isKilled }) => {
      if (isKilled || slots.longestWaitMs === 0) place.queues.delete(slots);
      this.#update(place);
    });
    return (request) => {
      const arrivedAt = clock.now();
      return slots.run(0, () => {
        const workerWaitMs = clock.now() - arrivedAt;
        return next(workerWaitMs > 0 ? { ...request, workerWaitMs } : request);
      });
    };
  }

  finish(): void {
    const { experiment, settings } = this.run;
    const places = this.#places.slice(0, settings.current.app.replicas);
    for (const place of places) this.#update(place);
    const starts = places.flatMap((place) => place.overload.collapsedAt(experiment) ?? []);
    // The system has collapsed once most of its replicas have.
    const at = starts.sort((a, b) => a - b)[Math.floor(places.length / 2)];
    if (at !== undefined)
      experiment.collapsed(
        at,
        `requests waited over ${formatDuration(this.#patienceMs.current.main)} for a worker, and were still waiting that long when the run ended`,
      );
  }

  bottleneck(phase: Scenario): string | undefined {
    if (!this.#firstCause) return undefined;
    const { partOf } = this.run;
    const behind = partOf(pool)?.bottleneck?.(phase) ?? partOf(origin)?.bottleneck(phase);
    return `the replicas ran out of workers${behind ? ` while ${behind}` : this.#firstCause}`;
  }

  #update(place: Place): void {
    const now = this.run.experiment.clock.now();
    const { main, least } = this.#patienceMs.current;
    place.update(now, main);
    // A wait that takes half of some client's timeout means that the workers have run out.
    if (!this.#firstCause && place.longestWaitMs >= least / 2)
      this.#firstCause = this.#causeOfWait(now - place.longestWaitMs, now);
  }

  #causeOfWait(from: number, now: number): string {
    const { app, events } = this.run.settings.current;
    const event = events.find((each) => each.do in EVENT_VERBS && each.at <= now && each.at + (each.for ?? 0) >= from);
    if (event) {
      const target = event.target === 'replica' ? 'a replica' : `the ${event.target?.replace('_', ' ')}`;
      return ` when ${target} ${EVENT_VERBS[event.do]}`;
    }
    const { recorder } = this.run.experiment;
    const heldBy = waitPlaces.find(
      (at) => at !== 'edge' && at !== 'worker' && recorder.waitingNow(at) >= (app.replicas * app.workers) / 3,
    );
    return heldBy
      ? `, which were waiting for ${WAIT_PLACES[heldBy]}`
      : `: more requests arrived than ${plural(app.replicas * app.workers, 'worker')} can serve`;
  }
}

export const workers: Stage<Scenario, Workers> = {
  name: 'workers',
  isIn: ({ app }) => app.workers < Infinity,
  changeable: ['app.workers'],
  assumptions: ({ app }) => [
    `${app.replicas === 1 ? 'The' : 'Each'} replica has ${plural(app.workers, 'worker')}, and a request keeps its worker even after its client has left.`,
  ],
  facts: ({ app }) => [`${plural(app.workers, 'worker')} each`],
  build: (scenario, run) => new Workers(scenario, run),
};
