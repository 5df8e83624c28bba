import { formatDuration } from '../../../stats/duration.ts';
import { formatNumber, plural } from '../../../stats/format.ts';
import { ensure } from '../../scenario/scenario-error.ts';
import { during, type Stage } from '../stage.ts';
import { type OriginScenario, sharesCores } from './capacity.ts';
import { Database } from './database.ts';

/** `cores: unlimited` is a choice, but a file that leaves the key out may not know of it. */
export function unknownCores({ origin }: OriginScenario): string | undefined {
  if (origin.cores) return undefined;
  return 'Calls to the origin are assumed never to slow each other down. If your queries use CPU, set origin.cores, because the real system can then do far worse.';
}

export const origin: Stage<OriginScenario, Database> = {
  name: 'origin',
  isIn: () => true,
  changeable: ['origin'],
  check({ origin: { cores = Infinity, pool, deadline, queue, reserve } }) {
    const limitsQueue = queue < Infinity || reserve;
    ensure(
      !deadline || !limitsQueue,
      ['origin', 'deadline'],
      'cannot be used together with queue or reserve. Remove it, or remove those.',
    );
    ensure(
      !limitsQueue || pool < Infinity || cores === Infinity,
      ['origin', reserve ? 'reserve' : 'queue'],
      'needs origin.pool. Without a pool every call starts at once, and none queues.',
    );
  },
  assumptions(scenario) {
    const { cores } = scenario.origin;
    if (!sharesCores(scenario))
      return [
        cores === Infinity && 'Calls to the origin are assumed never to slow each other down.',
        unknownCores(scenario),
      ];
    const hasRandomCost = Object.values(scenario.traffic).some(
      ({ cost, cacheable }) => cacheable && cost.kind !== 'fixed',
    );
    return [
      `Calls share the origin's ${plural(cores as number, 'core')}, and slow each other down when there are more calls than cores.`,
      hasRandomCost &&
        'The cost of each call is random and does not depend on its key, so any key is soon filled by a quick call. If some of your keys are always slow, list them as a separate kind of traffic with a fixed cost.',
    ];
  },
  boxes: ({ origin: { cores = Infinity, pool, timeout, queue } }) => [
    {
      title: 'Origin',
      keys: 'origin',
      facts: [
        cores < Infinity && plural(cores, 'core'),
        pool < Infinity ? `${plural(pool, 'call')} at once` : 'any number of calls at once',
        timeout && `statement timeout ${formatDuration(timeout)}`,
        queue < Infinity && `a queue of ${formatNumber(queue)}`,
      ],
    },
  ],
  events: {
    stall({ origin }, event, experiment) {
      origin.stallUntil(event.at + (event.for ?? 0));
      return during(experiment, event, ['stall', 'stall ends']);
    },
    slow({ origin }, event, experiment) {
      const { factor = 1 } = event;
      origin.slowdown *= factor;
      return during(experiment, event, ['slow', 'slow ends'], () => (origin.slowdown /= factor));
    },
  },
  metrics: {
    origin_timeouts: {
      unit: 'count',
      meaning: 'Calls that the origin ended at its statement timeout.',
      isIn: ({ origin }) => origin.timeout !== undefined,
      read: ({ timeouts }) => timeouts.count,
    },
    goodput: {
      unit: 'share',
      meaning: "The share of the origin's connection time that was spent on answers that arrived in time.",
      read: ({ goodput }) => goodput,
    },
    origin_queued_rate: {
      unit: 'share',
      meaning: "The share of the origin's calls that had to wait for a connection.",
      read: ({ queuedRate }) => queuedRate,
    },
  },
  build: (scenario, run) => new Database(scenario, run),
};
