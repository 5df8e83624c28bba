import { formatDuration } from '../../../stats/duration.ts';
import { formatNumber, plural } from '../../../stats/format.ts';
import { totalOf } from '../flow.ts';
import { describeOwnership } from '../ownership.ts';
import type { BaseScenario, Fact, Stage } from '../stage.ts';
import { Clients } from './clients.ts';
import type { TrafficSettings } from './keys.ts';
import { peakRps } from './rates.ts';
import { checkTraffic } from './rules.ts';
import { WORST_MINUTE_METRICS } from './worst-minute.ts';

export const clients: Stage<BaseScenario, Clients> = {
  name: 'clients',
  isIn: () => true,
  changeable: ['rps', 'cost', 'priority', 'timeout', 'retry', 'clients', 'breaker', 'delay', 'workers'].map(
    (key) => `traffic.*.${key}`,
  ),
  check({ traffic, duration }) {
    for (const [name, settings] of Object.entries(traffic)) checkTraffic(settings, ['traffic', name], duration);
  },
  assumptions({ traffic }) {
    const isOnly = Object.keys(traffic).length === 1;
    return Object.entries(traffic).flatMap(([name, { clients = 1, breaker, retry, workers }]) => [
      ...describeOwnership(clients, isOnly ? 'client' : `${name} client`, {
        'circuit breaker': breaker,
        'retry budget': retry?.budget !== undefined,
      }),
      workers &&
        `The senders of ${name} keep at most ${plural(workers, 'request')} in progress, and the other requests wait with no timeout.`,
    ]);
  },
  boxes: ({ traffic, duration }) =>
    Object.entries(traffic).map(([title, settings]) => ({
      title,
      keys: `traffic.${title}`,
      facts: factsOf(settings, duration),
    })),
  metrics: {
    ...WORST_MINUTE_METRICS,
    attempts: {
      unit: 'count',
      meaning: 'Calls that clients made, retries included.',
      isPerTraffic: true,
      read: (_clients, flows) => totalOf(flows, (flow) => flow.attempts),
    },
  },
  build: ({ duration }, run) => new Clients(duration, run),
};

function factsOf(traffic: TrafficSettings, duration: number): Fact[] {
  const { rps, crowd, reads, cost, max_rps, timeout, retry, cacheable, skip_edge } = traffic;
  return [
    rps && `${rps.length > 1 ? 'up to ' : ''}${formatNumber(peakRps([traffic], duration))} requests a second`,
    crowd && `a crowd of ${formatNumber(crowd.size)}`,
    reads > 1 && `${plural(reads, 'read')} each`,
    cost.mean > 0 ? `mean cost ${formatDuration(cost.mean)}` : 'no call to the origin',
    max_rps < Infinity && `throttled to ${formatNumber(max_rps)} a second`,
    timeout && `timeout ${formatDuration(timeout)}`,
    retry?.times &&
      `retries: ${retry.times < Infinity ? retry.times : 'unlimited'}${retry.refusals ? ', also after a rejection' : ''}`,
    cacheable ? skip_edge && 'bypasses the edge cache' : 'bypasses the caches',
  ];
}
