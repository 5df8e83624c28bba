import { TIMED_OUT } from '../../../engine/player.ts';
import { below, type Random } from '../../../library/time/random.ts';
import { times } from '../../../stats/numbers.ts';
import { totalOf } from '../flow.ts';
import type { Connect, Handler, Host } from '../request.ts';
import type { Part, RunContext } from '../stage.ts';
import { Process } from './process.ts';

export interface FleetShape {
  size: number;
  isRoundRobin: boolean;
}

interface Replica extends Host {
  handle: Handler;
}

/** The replicas, and their load balancer. */
export class Fleet implements Part {
  /** The replica at each index, or undefined while it is down. */
  readonly #places: (Replica | undefined)[] = [];
  /** How many events are keeping each replica down. */
  readonly #outages: number[] = [];
  #running: Replica[] = [];
  #connectReplica: Connect | undefined;
  readonly #balancer: Random;
  #turn = 0;
  #deployed = 0;
  /** Attempts that found no replica running. */
  #unanswered = 0;

  /** Only if an event may freeze or kill a replica is each given a Process, which costs time. */
  constructor(
    public shape: FleetShape,
    private readonly mayFail: boolean,
    private readonly run: RunContext,
  ) {
    this.#balancer = run.experiment.random('balancer');
  }

  connect(_host: Host, connectNext: Connect): Handler {
    this.#connectReplica = connectNext;
    for (let place = 0; place < this.shape.size; place++) this.#start(place, false);
    return (request) => this.#pick()?.handle(request) ?? this.#failAtOnce();
  }

  bottleneck(): string | undefined {
    const attempts = totalOf(this.run.flows, (flow) => flow.attempts - flow.tally.endings.succeeded);
    return this.#unanswered > attempts / 2 ? 'no replica was running' : undefined;
  }

  /** The replicas that were first to call the origin. On a cold key, the very first holds the lock. */
  firstCallers(count: number): Host[] {
    const order = ({ firstCall = Number.MAX_SAFE_INTEGER }: Host) => firstCall;
    return this.#running.toSorted((a, b) => order(a) - order(b)).slice(0, count);
  }

  /** A deploy to a share of the replicas continues from where the last one ended, as a rollout follows a canary. */
  nextToDeploy(count: number): number[] {
    const first = this.#deployed;
    this.#deployed += count;
    return times(count, (index) => (first + index) % this.shape.size);
  }

  /** Unless it is killed, the replica finishes the requests that it has. */
  takeDown(place: number, { isKilled }: { isKilled: boolean }): void {
    this.#outages[place] = (this.#outages[place] ?? 0) + 1;
    this.#stop(place, isKilled);
  }

  /** A new replica has an empty local cache, and none of its predecessor's flights, breaker or connections. */
  bringBack(place: number): void {
    this.#outages[place] = (this.#outages[place] as number) - 1;
    this.#start(place, true);
  }

  reshape(shape: FleetShape): void {
    const before = this.shape.size;
    this.shape = shape;
    for (let place = before; place < shape.size; place++) this.#start(place, true);
    for (let place = shape.size; place < before; place++) this.#stop(place, false);
  }

  #pick(): Replica | undefined {
    const count = this.#running.length;
    return this.#running[
      count <= 1 ? 0 : this.shape.isRoundRobin ? this.#turn++ % count : below(this.#balancer, count)
    ];
  }

  #failAtOnce(): Promise<never> {
    this.#unanswered++;
    return Promise.reject(TIMED_OUT);
  }

  #start(place: number, isNew: boolean): void {
    if (this.#outages[place] || place >= this.shape.size) return;
    const { clock } = this.run.experiment;
    const process = this.mayFail ? new Process(clock) : undefined;
    const host: Host = { clock: process ?? clock, process, place, isNew, onStop: [] };
    const next = (this.#connectReplica as Connect)(host);
    const handle: Handler = process ? (request) => process.serve(() => next(request)) : next;
    this.#put(place, Object.assign(host, { handle }));
  }

  #stop(place: number, isKilled: boolean): void {
    const replica = this.#places[place];
    if (isKilled) replica?.process?.kill();
    for (const listener of replica?.onStop ?? []) listener({ isKilled });
    this.#put(place, undefined);
  }

  #put(place: number, replica: Replica | undefined): void {
    this.#places[place] = replica;
    this.#running = this.#places.filter((each) => each !== undefined);
  }
}
