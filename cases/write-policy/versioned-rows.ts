import type { Experiment } from '../../shared/engine/experiment.ts';
import type { Traffic } from '../../shared/engine/player.ts';
import type { Rate } from '../../shared/engine/schedule.ts';
import { Tally } from '../../shared/engine/tally.ts';
import { exponential, type Random } from '../../shared/library/time/random.ts';
import { Ledger } from '../../shared/model/ledger.ts';
import type { Origin } from '../../shared/model/origin.ts';
import { popularity } from '../../shared/model/popularity.ts';
import { ReadCounts, readMetrics } from '../../shared/model/read-counts.ts';
import { recordedOrigin } from '../../shared/model/recorded-origin.ts';
import { WriteHistory } from '../../shared/model/write-history.ts';

export interface RowsParams extends Rate {
  keys: number;
  skew: number;
  writes: number;
  pool: number;
  cost: number;
  ttl: number;
}

/** A cache design under test. Its values are the rows' versions. */
export interface Design {
  read(id: number): Promise<number>;
  /** Resolving acknowledges the write. */
  write(id: number, version: number): Promise<unknown>;
}

/** The system: rows in SQLite, mixed traffic, and the true history to judge it by. */
export class VersionedRows {
  readonly ledger: Ledger;
  readonly history: WriteHistory;
  readonly reads = new Tally();
  readonly writes = new Tally();
  readonly shortcuts = new ReadCounts();
  readonly #origin: Origin;
  readonly #costs: Random;

  constructor(
    private readonly experiment: Experiment,
    private readonly params: RowsParams,
  ) {
    this.ledger = experiment.own(new Ledger());
    this.history = new WriteHistory(experiment.clock, 3 * params.ttl);
    this.#origin = recordedOrigin(experiment, params);
    this.#costs = experiment.random('costs');
  }

  /** Costs vary, so that a slow read can be overtaken by a quick write. The races that matter all start there. */
  query<T>(run: (ledger: Ledger) => T): Promise<T> {
    return this.#origin.compute(exponential(this.#costs, this.params.cost), () => run(this.ledger));
  }

  load(id: number): Promise<number> {
    return this.query((ledger) => ledger.version(id));
  }

  save(id: number, version: number): Promise<void> {
    return this.query((ledger) => ledger.write(id, version));
  }

  /** Plays reads and writes through the design, and returns what the history makes of them. */
  async play(design: Design) {
    const { experiment, params, history, reads, writes } = this;
    const stream = (name: string, part: number, tally: Tally, serve: (id: number) => Promise<unknown>): Traffic => {
      const nextId = popularity(params.keys, params.skew, experiment.random(name));
      return {
        schedule: experiment.schedule({ ...params, rps: params.rps * part }, name),
        tally,
        serve: () => serve(nextId()),
      };
    };
    await experiment.play(
      stream('reads', 1 - params.writes, reads, (id) => history.read(id, () => design.read(id))),
      stream('writes', params.writes, writes, (id) => history.write(id, (version) => design.write(id, version))),
    );
    return {
      ...history.metrics(),
      ...readMetrics([this.shortcuts], reads.requests),
      mean_read_wait_ms: reads.waits.meanMs,
      mean_write_wait_ms: writes.waits.meanMs,
    };
  }
}
