import { isByMinute, partsOf } from '../../../shared/engine/metric-name.ts';
import { endOf, nounOf, phaseAt } from '../../../shared/model/scenario/events.ts';
import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { cachesOf, ttlSettingsOf, uses } from '../../../shared/model/stages/cache/config.ts';
import { crowdEndOf, peakRps, rateAt } from '../../../shared/model/stages/clients/rates.ts';
import { parallelismOf } from '../../../shared/model/stages/origin/capacity.ts';
import { formatDuration, MINUTE_MS } from '../../../shared/stats/duration.ts';
import { sum, times } from '../../../shared/stats/numbers.ts';

/** In a small system the size of each herd is random, so a few harmless expiries prove little. */
const REPEATS = { times: 30, mostRequests: 20_000 };
/** A recovery must hold for 10 s to count. */
const RECOVERY_MS = 15_000;

/** Something that a run must last long enough to show. */
export interface Disturbance {
  /** As a noun phrase. */
  what: string;
  endsAt: number;
  /** It comes again every so often. */
  everyMs?: number;
  /** How to bring it into a shorter run, as a sentence. */
  remedy?: string;
}

/** The share of a traffic's requests that its most popular key gets. A thousand keys carry enough of the sum. */
const hottestShareOf = ({ keys, skew }: { keys: number; skew: number }) =>
  skew === 0 ? 1 / keys : 1 / sum(times(Math.min(keys, 1000), (rank) => (rank + 1) ** -skew));

/** An expiry is an event that no file lists. It matters if all keys expire together, or if one key's herd fills the origin. */
function expiriesOf(scenario: Scenario): Disturbance[] {
  const caches = cachesOf(scenario);
  const last = caches.at(-1);
  if (!last) return [];
  const emptyings = scenario.events.filter(
    (event) => event.target === last.name && event.do !== 'stall' && !event.share && !last.settings.standby,
  );
  const { soft_ttl, xfetch, refresh_ahead } = last.settings;
  const hasHerds = last.coalesce === 'none' && !soft_ttl && !xfetch && !refresh_ahead;
  return Object.entries(scenario.traffic).flatMap(([name, traffic]) => {
    const { ttlMs } = ttlSettingsOf(traffic, last);
    const peak = peakRps([traffic], scenario.duration);
    // An empty cache at the peak is worse than any expiry. One at a quiet time only delays the expiry.
    const isOutdone = emptyings.some(({ at }) => rateAt(traffic.rps, at) >= peak);
    if (!uses(traffic, last) || traffic.absent || traffic.keys === Infinity || ttlMs === Infinity || isOutdone)
      return [];
    const endsAt = Math.max(0, ...emptyings.map((event) => endOf(event, scenario.app.replicas))) + ttlMs;
    // Of each cache in front, only the instances whose own entry has expired join the herd.
    const shield = caches.slice(0, -1).reduce((all, front) => all * (uses(traffic, front) ? front.instances : 1), 1);
    const hottestRps = (traffic.reads * peak * hottestShareOf(traffic)) / shield;
    const isHerd = hasHerds && (hottestRps * traffic.cost.mean) / 1000 > parallelismOf(scenario);
    const whose = last.start === 'together' ? 'the keys' : 'the hottest key';
    return last.start === 'together' || isHerd
      ? {
          what: `the expiry of ${whose} of ${name}, which comes within ${formatDuration(endsAt)},`,
          endsAt,
          everyMs: ttlMs,
          remedy: 'Or use a shorter ttl, so that the expiry comes sooner.',
        }
      : [];
  });
}

function disturbancesOf(scenario: Scenario): Disturbance[] {
  const events = scenario.events.map((event) => ({
    what: `the ${nounOf(event)} at ${formatDuration(event.at)}`,
    endsAt: endOf(event, phaseAt(scenario, event.at).app.replicas),
  }));
  const ofTraffic = Object.entries(scenario.traffic).flatMap(([name, { crowd, rps = [] }]) => [
    ...(crowd ? [{ what: `the crowd of ${name}`, endsAt: crowdEndOf(crowd) }] : []),
    ...rps.slice(1).map(({ at }) => ({ what: `the last change in the rate of ${name}`, endsAt: at })),
  ]);
  return [...events, ...ofTraffic, ...expiriesOf(scenario)];
}

/** A target that the lab added on late answers does not count, since it must not dilute the file's own. */
const goesByMinute = (bounds: Bound[]) =>
  bounds.every(({ metric }) => isByMinute(metric)) ||
  bounds.some(({ metric }) => isByMinute(metric) && partsOf(metric).name.endsWith('success_rate'));

/** How long a run can be, at little cost, to show an expiry many times. 0 if none recurs. */
export function repeatsLengthOf(scenario: Scenario, bounds: Bound[]): number {
  const everyMs = goesByMinute(bounds) ? Math.max(0, ...disturbancesOf(scenario).map(({ everyMs = 0 }) => everyMs)) : 0;
  const affordableMs = (1000 * REPEATS.mostRequests) / peakRps(Object.values(scenario.traffic), scenario.duration);
  return MINUTE_MS * Math.floor(Math.min(REPEATS.times * everyMs, affordableMs) / MINUTE_MS);
}

/**
 * How long a run must be for its verdict to be that of the system, and what needs that long. A worst minute needs a
 * whole minute after the last trouble. A bound on the whole run is diluted by every calm second, so it gets the least.
 */
export function neededLengthOf(
  scenario: Scenario,
  bounds: Bound[],
): { ms: number } & Pick<Disturbance, 'what' | 'remedy'> {
  const needsMinute = goesByMinute(bounds);
  const last = disturbancesOf(scenario).reduce<Disturbance | undefined>(
    (a, b) => (a && a.endsAt >= b.endsAt ? a : b),
    undefined,
  );
  // Where nothing but crowds comes, a run waits for their answers anyway.
  const isSteady = Object.values(scenario.traffic).some(({ rps }) => rps);
  if (!isSteady) return { ms: 0, what: 'nothing' };
  if (!last) return { ms: needsMinute ? MINUTE_MS : 0, what: 'a whole minute' };
  return {
    ms: 1000 * Math.ceil(last.endsAt / 1000) + (needsMinute ? MINUTE_MS : RECOVERY_MS),
    what: `${last.what} and the recovery from it`,
    remedy: last.remedy,
  };
}
