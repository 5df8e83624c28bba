import { type CountsBySecond, MINUTE_SECONDS } from '../../engine/counts-by-second.ts';
import { partsOf } from '../../engine/metric-name.ts';
import type { Tally } from '../../engine/tally.ts';
import { every } from '../../library/time/clock.ts';
import { sum } from '../../stats/numbers.ts';
import { endOf } from '../scenario/events.ts';
import type { Bound } from '../scenario/expectations.ts';
import type { Scenario } from '../scenario/schema.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { peakRps, rateAt, requestsOf } from '../stages/clients/rates.ts';
import { WORST_MINUTES } from '../stages/clients/worst-minute.ts';
import type { Flow } from '../stages/flow.ts';
import { origin } from '../stages/origin/stage.ts';
import { mayRefuse } from '../stages/refusals.ts';
import type { System } from './system.ts';

// A bound allows a certain number of bad requests, out of the most that the whole scenario could send. Once there are
// more, the bound is missed, whatever happens later.

/** An excerpt starts with estimated cache contents, so it must exceed the allowance by this factor. */
const EXCERPT_MARGIN = 1.5;
/** Requests that arrived longer ago than this have been covered by earlier checks. */
const LOOK_BACK_SECONDS = 180;

/** An upper bound, six standard deviations above the mean, on a number of random arrivals. */
const atMost = (mean: number) => mean + 6 * Math.sqrt(mean) + 10;

/** Says whether a bound is missed for certain. */
type Check = () => boolean;

function mostBadInMinute(counts: CountsBySecond[], now: number): number {
  const last = Math.floor(now / 1000);
  const first = Math.max(0, last - LOOK_BACK_SECONDS);
  const badIn = (second: number) => (second < first ? 0 : sum(counts.map((each) => each.badIn(second))));
  let [bad, most] = [0, 0];
  for (let second = first; second <= last; second++) {
    bad += badIn(second) - badIn(second - MINUTE_SECONDS);
    most = Math.max(most, bad);
  }
  return most;
}

/**
 * Counts future requests that are certain to wait longer than `waitMs`: the uncacheable ones that arrive while the origin's
 * queue lasts. Only half of that queue is counted, since some replicas' pools have a shorter queue than others.
 */
function doomedOf(flow: Flow, waitMs: number, whole: Scenario, { experiment, partOf }: System): number {
  const now = experiment.clock.now() + (experiment.inputs.excerpt?.from ?? 0);
  const queueMs = (partOf(origin)?.backlog.queueMs ?? 0) / 2;
  const until = Math.min(whole.duration, now + queueMs - waitMs);
  const mayShorten = whole.events.some((event) => event.at <= now + queueMs && endOf(event, whole.app.replicas) >= now);
  const { cacheable, cost, rps, timeout = Infinity, breaker } = flow.settings;
  const mustWait =
    !cacheable &&
    cost.mean > 0 &&
    timeout >= waitMs &&
    !breaker &&
    !flow.settings.workers &&
    !whole.app.timeout &&
    !mayRefuse(whole);
  if (!mustWait || mayShorten || until <= now) return 0;
  return (Math.min(rateAt(rps, now), rateAt(rps, until)) * (until - now)) / 1000;
}

/** Undefined for a bound that only the end of the run can settle. */
function checkOf(
  { metric, written, limit }: Bound,
  whole: Scenario,
  system: System,
  margin: number,
): Check | undefined {
  const { name, traffic } = partsOf(metric);
  const flows = system.flows.filter((flow) => !traffic || flow.name === traffic);
  const tally: Tally | undefined = traffic ? flows[0]?.tally : system.experiment.recorder.tally;
  if (!tally) return undefined;
  const traffics = flows.map((flow) => whole.traffic[flow.name] as TrafficSettings);
  const inRun = margin * atMost(sum(traffics.map((each) => requestsOf(each, whole.duration))));

  const doomed = (waitMsOf: (traffic: TrafficSettings) => number) =>
    sum(flows.map((flow) => doomedOf(flow, waitMsOf(flow.settings), whole, system)));

  if (written.startsWith('>')) {
    const doomedToFail = () => doomed(({ timeout = Infinity, retry }) => (retry?.times ? Infinity : timeout));
    if (name === 'success_rate')
      return () => tally.requests - tally.endings.succeeded + doomedToFail() > (1 - limit) * inRun;
    if (!Object.hasOwn(WORST_MINUTES, name)) return undefined;
    const counts = flows.map(WORST_MINUTES[name as keyof typeof WORST_MINUTES]);
    const crowds = sum(traffics.map(({ crowd }) => crowd?.size ?? 0));
    const inMinute = margin * atMost(MINUTE_SECONDS * peakRps(traffics, whole.duration) + crowds);
    return () => mostBadInMinute(counts, system.experiment.clock.now()) > (1 - limit) * inMinute;
  }
  if (!written.startsWith('<')) return undefined;
  if (name === 'failed' || name === 'rejected') return () => tally.endings[name] > margin * limit;
  const slowShare = { p50_wait_ms: 0.5, p99_wait_ms: 0.01 }[name];
  if (!slowShare) return undefined;
  const { waits } = tally;
  return () => {
    const stillAllowed = slowShare * inRun + 1 - doomed(() => limit + 1);
    return (
      stillAllowed <= 0 ||
      (waits.count > stillAllowed && waits.percentileMs(100 * (1 - stillAllowed / waits.count)) > limit)
    );
  };
}

/** Looks once a second for a bound that is missed for certain, and ends the run if its inputs ask for that. */
export function watchForCertainMiss(system: System, whole: Scenario, bounds: Bound[]): void {
  const { experiment, partOf } = system;
  const { endWhen, excerpt } = experiment.inputs;
  if (!endWhen) return;
  const margin = excerpt?.from ? EXCERPT_MARGIN : 1;
  const checks = bounds.map((bound) => ({ metric: bound.metric, isMissed: checkOf(bound, whole, system, margin) }));
  every(experiment.clock, 1000, () => {
    // The requests that the end of a run cuts off are no evidence.
    if (experiment.clock.now() >= experiment.endsAt) return;
    experiment.certainMiss ??= checks.find(({ isMissed }) => isMissed?.())?.metric;
    if (experiment.certainMiss && (endWhen === 'missed' || partOf(origin)?.backlog.isBehind))
      experiment.giveUp(`it could no longer meet ${experiment.certainMiss}`);
  });
}
