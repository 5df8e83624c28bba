import type { Experiment } from '../../engine/experiment.ts';
import type { Pile } from '../../engine/pile.ts';
import { TIMED_OUT } from '../../engine/player.ts';
import { loadLimit } from '../../library/cache/load-limit.ts';
import type { Guard } from '../../library/resilience/breaker.ts';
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

/** One replica's way to the origin: its breaker, its deadline, its limit on loads, and then its own connections. */
export class Gateway {
  /** How many calls the origin had had before this replica's first. */
  firstCall: number | undefined;
  readonly #guards: Guard[];
  readonly #slots: Slots | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly parts: GatewayParts,
  ) {
    const { experiment, scenario, pooled } = parts;
    const { breaker, timeout, max_loads, pool, replicas } = scenario.app;
    const guards: (Guard | undefined)[] = [
      breaker && breakerOf(breaker, { clock, owners: replicas, ofReplica: true }, experiment),
      timeout ? (call) => withDeadline(clock, timeout, call(), () => TIMED_OUT) : undefined,
      max_loads < Infinity ? loadLimit(max_loads) : undefined,
    ];
    this.#guards = guards.filter((guard) => guard !== undefined);
    // An origin that refuses frees a connection at once, so nothing can be said of when a call's turn will come.
    const { queue, reserve, deadline } = scenario.origin;
    const endsAt = queue < Infinity || reserve || deadline ? Infinity : experiment.endsAt;
    this.#slots = pool < Infinity ? new Slots(clock, { pool, endsAt, pile: pooled }) : undefined;
  }

  call(flow: Flow, fromGuard = 0): Promise<Value> {
    const guard = this.#guards[fromGuard];
    return guard ? guard(() => this.call(flow, fromGuard + 1)) : this.callUnguarded(flow);
  }

  callUnguarded(flow: Flow): Promise<Value> {
    const { database } = this.parts;
    const costMs = flow.nextCostMs();
    const earlierCalls = database.ask();
    this.firstCall ??= earlierCalls;
    if (!this.#slots) return this.#heard(database.call(flow, costMs));
    const askedAt = this.clock.now();
    database.owe(costMs);
    return this.#slots.run(costMs, () => {
      const answer = database.call(flow, costMs, askedAt);
      database.owe(-costMs);
      return this.#heard(answer);
    });
  }

  #heard(answer: Promise<Value>): Promise<Value> {
    return this.clock instanceof Process ? this.clock.hear(answer) : answer;
  }
}
