import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { assumedPatienceMs } from '../../../shared/model/stages/clients/worst-minute.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';

const USUAL_TARGET = '>= 99%';

export interface Targets {
  /** What to add to the file's `expect`. */
  added: Record<string, string>;
  /** The same, as sentences. */
  assumed: string[];
}

/** A file with no `expect` gets the default target for all its traffic. Latency always counts, unless the file has its own target for it. */
export function targetsOf({ traffic, phases }: Scenario, own: Bound[]): Targets {
  const names = Object.keys(traffic);
  const ofTraffic = (name: string, metric: string) => (names.length > 1 ? `${name}.${metric}` : metric);
  const writers = names.filter((name) => traffic[name]?.writes);
  const usual = [
    'worst_minute_success_rate',
    ...names.map((name) => ofTraffic(name, 'worst_minute_success_rate')),
    ...writers.map((name) => ofTraffic(name, 'worst_minute_write_success_rate')),
  ];
  const boundsWaitsOf = (name: string) =>
    own.some(
      ({ metric }) =>
        /(wait_ms|in_time_rate)$/.test(metric) && (!metric.includes('.') || metric.startsWith(`${name}.`)),
    );
  const patient = names.flatMap((name) => {
    const patienceMs = Math.min(
      ...phases.flatMap(({ traffic }) => (traffic[name] ? assumedPatienceMs(traffic[name]) : [])),
    );
    return patienceMs < Infinity && !boundsWaitsOf(name) ? { name, patienceMs } : [];
  });

  const metrics = [
    ...(own.length > 0 ? [] : usual),
    ...patient.map(({ name }) => ofTraffic(name, 'worst_minute_in_time_rate')),
  ];
  const whose = `${names.length > 1 ? 'the requests of each kind of traffic' : 'all requests'}${writers.length > 0 ? ', and of the writes alone,' : ''}`;
  return {
    added: Object.fromEntries(metrics.map((metric) => [metric, USUAL_TARGET])),
    assumed: [
      ...(own.length > 0
        ? []
        : [
            `The scenario sets no targets under "expect", so the default applies: 99% of ${whose} must succeed in every minute.`,
          ]),
      ...patient.map(
        ({ name, patienceMs }) =>
          `The traffic ${name} has no timeout, so 99% of its answers must come within ${formatDuration(patienceMs)} in every minute. If it can wait longer, give it a timeout.`,
      ),
    ],
  };
}
