import type { Experiment } from '../../engine/experiment.ts';
import type { Pile } from '../../engine/pile.ts';
import { TIMED_OUT } from '../../engine/player.ts';
import { loadLimit } from '../../library/cache/load-limit.ts';
import { withDeadline } from '../../library/resilience/deadline.ts';
import type { Clock } from '../../library/time/clock.ts';
import type { Scenario } from '../scenario/schema.ts';
import { breakerOf } from './breakers.ts';
import type { Database } from './database.ts';
import type { Flow, Value } from './flow.ts';
import { Process } from './process.ts';
import { Slots } from './slots.ts';

export interface GatewayParts {
  experiment: Experiment;
  scenario: Scenario;
  database: Database;
  /** Calls that wait for a connection, in all replicas. */
  pooled: Pile;
}

type Guard = (call: () => Promise<Value>, flow: Flow) => Promise<Value>;

/** With no deadline a call never fails. So the breaker counts one that outlasts its client, and the call goes on. */
function countingSlowCalls(breaker: Guard, clock: Clock): Guard {
  return (call, flow) => {
    let answer: Promise<Value> | undefined;
    const watched = () => {
      answer = call();
      return withDeadline(clock, flow.settings.timeout ?? Infinity, answer, () => TIMED_OUT);
    };
    return breaker(watched, flow).catch((refusal) => answer ?? Promise.reject(refusal));
  };
}

/** One replica's way to the origin: its breaker, its deadline, its limit on loads, and then its own connections. */
export class Gateway {
  /** How many calls the fleet had wanted before this replica's first. */
  firstCall: number | undefined;
  readonly #guards: Guard[];
  readonly #slots: Slots | undefined;
  /** The work that waits for this replica's connections. */
  #owedMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly parts: GatewayParts,
  ) {
    const { experiment, scenario, pooled } = parts;
    const { breaker, timeout, max_loads, pool, replicas } = scenario.app;
    const breaks = breaker && breakerOf(breaker, { clock, owners: replicas, ofReplica: true }, experiment);
    const guards: (Guard | undefined)[] = [
      breaks && (timeout ? breaks : countingSlowCalls(breaks, clock)),
      timeout ? (call) => withDeadline(clock, timeout, call(), () => TIMED_OUT) : undefined,
      max_loads < Infinity ? loadLimit(max_loads) : undefined,
    ];
    this.#guards = guards.filter((guard) => guard !== undefined);
    // An origin that refuses frees a connection at once, so nothing can be said of when a call's turn will come.
    const { queue, reserve, deadline } = scenario.origin;
    const endsAt = queue < Infinity || reserve || deadline ? Infinity : experiment.endsAt;
    this.#slots = pool < Infinity ? new Slots(clock, { pool, endsAt, pile: pooled }) : undefined;
  }

  call(flow: Flow, isGuarded = true): Promise<Value> {
    const earlierCalls = this.parts.database.ask();
    this.firstCall ??= earlierCalls;
    return this.#through(isGuarded ? 0 : this.#guards.length, flow);
  }

  /** The replica has been killed, so what waited for its connections will never reach the origin. */
  abandon(): void {
    this.#owe(-this.#owedMs);
  }

  #through(index: number, flow: Flow): Promise<Value> {
    const guard = this.#guards[index];
    return guard ? guard(() => this.#through(index + 1, flow), flow) : this.#connected(flow);
  }

  #connected(flow: Flow): Promise<Value> {
    const { database } = this.parts;
    const costMs = flow.nextCostMs();
    if (!this.#slots) return this.#heard(database.call(flow, costMs));
    const askedAt = this.clock.now();
    this.#owe(costMs);
    return this.#slots.run(costMs, () => {
      const answer = database.call(flow, costMs, askedAt);
      this.#owe(-costMs);
      return this.#heard(answer);
    });
  }

  #owe(costMs: number): void {
    this.#owedMs += costMs;
    this.parts.database.owe(costMs);
  }

  #heard(answer: Promise<Value>): Promise<Value> {
    return this.clock instanceof Process ? this.clock.hear(answer) : answer;
  }
}
