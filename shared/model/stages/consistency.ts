import { LatencyHistogram } from '../../engine/latency-histogram.ts';
import type { Clock } from '../../library/time/clock.ts';
import { sum } from '../../stats/numbers.ts';
import { WriteHistory } from '../write-history.ts';
import { type CacheScenario, cachesOf } from './cache/config.ts';
import type { Connect, Handler, Host } from './request.ts';
import type { Part, Stage } from './stage.ts';

class Consistency implements Part {
  readonly waits = { reads: new LatencyHistogram(), writes: new LatencyHistogram() };

  constructor(
    readonly history: WriteHistory<string>,
    private readonly clock: Clock,
  ) {}

  connect(host: Host, connectNext: Connect): Handler {
    const { history, clock, waits } = this;
    const next = connectNext(host);
    return async (request) => {
      const { key, isWrite } = request;
      const startedAt = clock.now();
      const value = await (isWrite ? next(request) : history.read(key, () => next(request)));
      if (isWrite) history.acknowledge(key, value ?? 0);
      (isWrite ? waits.writes : waits.reads).record(clock.now() - startedAt);
      return value;
    };
  }
}

/** The edge caches a page under its first key, so the age of the page's other keys is unknown. */
const canJudge = ({ traffic, edge_cache }: CacheScenario) =>
  !edge_cache ||
  !Object.values(traffic).some((each) => each.writes && each.reads > 1 && each.cacheable && !each.skip_edge);

/** Changes nothing, and judges each read against the writes that had been acknowledged when it began. */
export const consistency: Stage<CacheScenario, Consistency> = {
  name: 'consistency',
  isIn: ({ traffic }) => Object.values(traffic).some(({ writes }) => writes !== undefined),
  assumptions: (scenario) => [
    !canJudge(scenario) &&
      'A write purges only its own page from the edge. Other pages that show the same data stay cached until their TTL. The simulation cannot track that, so it does not count stale reads.',
  ],
  metrics: {
    stale_reads: {
      unit: 'count',
      meaning: 'Reads that returned an older value than a write that was acknowledged before they began.',
      isIn: canJudge,
      read: ({ history }) => history.metrics().stale_reads,
    },
    max_staleness_ms: {
      unit: 'ms',
      meaning: 'The longest that a value was still read after a newer one had been acknowledged.',
      isIn: canJudge,
      read: ({ history }) => history.metrics().max_staleness_ms,
    },
    mean_read_wait_ms: { unit: 'ms', meaning: 'The mean latency of a read.', read: ({ waits }) => waits.reads.meanMs },
    mean_write_wait_ms: {
      unit: 'ms',
      meaning: 'The mean latency of a write, until it is acknowledged.',
      read: ({ waits }) => waits.writes.meanMs,
    },
  },
  build(scenario, { experiment: { clock } }) {
    const owners = scenario.phases.flatMap((phase) => [
      ...cachesOf(phase).map(({ settings }) => settings),
      ...Object.values(phase.traffic),
    ]);
    const lives = owners.map(({ ttl = 0, jitter }) => ttl + (jitter?.addedMs ?? 0));
    return new Consistency(new WriteHistory(clock, 3 * sum(lives)), clock);
  },
};
