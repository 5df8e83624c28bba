import type { Experiment } from '../../engine/experiment.ts';
import { RUN_LIMITS } from '../../engine/limits.ts';
import { TIMED_OUT } from '../../engine/player.ts';
import { Waits } from '../../engine/waits.ts';
import { BloomFilter, bloomGuard } from '../../library/cache/bloom-filter.ts';
import { formatNumber } from '../../stats/format.ts';
import { sum } from '../../stats/numbers.ts';
import { coalesceOf } from '../scenario/caches.ts';
import type { Scenario } from '../scenario/schema.ts';
import { keysOf, requestsOf } from '../scenario/size.ts';
import { WriteHistory } from '../write-history.ts';
import type { Service } from './clients.ts';
import type { Fleet } from './fleet.ts';
import type { Flow, Value } from './flow.ts';
import type { Replica } from './replica.ts';

type Handler = (replica: Replica, flow: Flow, key: string) => Promise<unknown>;

/** What the application does with an attempt, from its load balancer on. */
export class Requests {
  /** Every replica has a copy, and hears of a new key before anyone can ask for it. */
  readonly filter: BloomFilter | undefined;
  /** Reads that were told that a key which exists does not. */
  hiddenKeys = 0;
  /** What reads are judged against, where there are writes. */
  readonly history: WriteHistory<string> | undefined;
  readonly waits = { reads: new Waits(), writes: new Waits() };
  readonly #needsResponding: boolean;
  readonly #mostAttempts: number;
  #attempts = 0;

  constructor(
    private readonly experiment: Experiment,
    scenario: Scenario,
    flows: Flow[],
    private readonly fleet: Fleet,
  ) {
    const { app, shared_cache, duration } = scenario;
    if (flows.some(({ settings }) => settings.writes !== undefined)) {
      const lives = [shared_cache, app.local_cache, ...flows.map(({ settings }) => settings)].map(
        (of) => (of?.ttl ?? 0) + (of?.jitter?.addedMs ?? 0),
      );
      this.history = new WriteHistory(experiment.clock, 3 * sum(lives));
    }
    const requests = sum(flows.map(({ settings }) => requestsOf(settings, duration)));
    this.#mostAttempts = Math.round(3 * requests + RUN_LIMITS.spareRetries);
    this.filter = app.bloom_filter && filterOf(flows, duration, app.bloom_filter.false_positives);
    const isLeased = shared_cache && coalesceOf(shared_cache, scenario) === 'fleet';
    this.#needsResponding = app.fallback || isLeased || fleet.running[0]?.process !== undefined;
  }

  /** A request is its key's id, or for a write, the id's complement. */
  of(flow: Flow): Service {
    const { keys, absent, writes = 0 } = flow.settings;
    const isWrite = this.experiment.random(`writes of ${flow.name}`);
    const read = this.history ? this.#judgedRead : this.filter ? this.#filteredRead : this.#read;
    return {
      nextRequest: () => {
        const id = flow.nextId();
        if (keys === Infinity && !absent) this.filter?.add(flow.keyOf(id));
        return writes > 0 && isWrite() < writes ? ~id : id;
      },
      send: (request) =>
        request < 0
          ? this.#attempt(flow, flow.keyOf(~request), this.#write)
          : this.#attempt(flow, flow.keyOf(request), read),
    };
  }

  #attempt(flow: Flow, key: string, handle: Handler): Promise<unknown> {
    const { experiment } = this;
    if (++this.#attempts > this.#mostAttempts)
      experiment.giveUp(`clients had made ${formatNumber(this.#mostAttempts)} attempts`);
    flow.attempts++;
    const replica = this.fleet.pick();
    if (!replica) return Promise.reject(TIMED_OUT);
    return this.#needsResponding ? replica.respond(() => handle(replica, flow, key)) : handle(replica, flow, key);
  }

  readonly #read = (replica: Replica, flow: Flow, key: string): Promise<Value> => {
    if (flow.settings.cacheable) flow.reads++;
    return replica.read(flow, key);
  };

  readonly #filteredRead = async (replica: Replica, flow: Flow, key: string): Promise<Value> => {
    if (!this.filter) return this.#read(replica, flow, key);
    if (flow.settings.cacheable) flow.reads++;
    const load = () => replica.read(flow, key);
    const value = await bloomGuard<Value>(this.filter, null, load)({ key, load });
    if (value === null && !flow.settings.absent) this.hiddenKeys++;
    return value;
  };

  readonly #judgedRead: Handler = (replica, flow, key) =>
    this.#timed(this.waits.reads, async () =>
      this.history?.read(key, async () => (await this.#filteredRead(replica, flow, key)) ?? 0),
    );

  readonly #write: Handler = (replica, flow, key) =>
    this.#timed(this.waits.writes, async () => {
      const version = await replica.write(flow, key);
      this.fleet.tellOthers(replica, key);
      this.history?.acknowledge(key, version ?? 0);
    });

  async #timed(waits: Waits, work: () => Promise<unknown>): Promise<void> {
    const { clock } = this.experiment;
    const startedAt = clock.now();
    await work();
    waits.record(clock.now() - startedAt);
  }
}

function filterOf(flows: Flow[], duration: number, falsePositives: number): BloomFilter {
  const existing = flows.filter(({ settings }) => !settings.absent);
  const filter = new BloomFilter(
    Math.max(1, sum(existing.map(({ settings }) => keysOf(settings, duration)))),
    falsePositives,
  );
  for (const flow of existing.filter(({ settings }) => settings.keys < Infinity)) {
    for (let id = 0; id < flow.settings.keys; id++) filter.add(flow.keyOf(id));
  }
  return filter;
}
