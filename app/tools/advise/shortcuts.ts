import { isByMinute, partsOf } from '../../../shared/engine/metric-name.ts';
import type { Expectation } from '../../../shared/engine/report.ts';
import type { Shortcuts } from '../../../shared/engine/run-inputs.ts';
import { unservedOf } from '../../../shared/engine/verdict/ranking.ts';
import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import { cachesOf } from '../../../shared/model/stages/cache/config.ts';
import { peakRps, rateAt, requestsOf } from '../../../shared/model/stages/clients/rates.ts';
import { MINUTE_MS } from '../../../shared/stats/duration.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { Trial, Trials } from './trials.ts';

// Most of a big scenario is quiet time, which is the same in every trial. So a trial whose figures are not shown skips
// the minutes before the first event, and ends as soon as it has missed a target.

/** Up to this many attempts, a whole run takes about a second. */
const BIG_ATTEMPTS = 150_000;
/** Enough for the queues to have their usual length when the first event comes. */
const LEAD_MS = 2000;
/** The share of requests that may fail in calm time: a hundredth of what the usual target allows. */
const STILL_CALM = 0.0001;
/** How much of the trouble a defence is screened on. */
const TROUBLE_MS = 12_000;
/** The figures that calm time can only improve, or leaves as they are. */
const UNHARMED_BY_CALM = /(success_rate|in_time_rate|wait_ms|failed|rejected)$/;

export const isBig = ({ result }: Trial) => (result.metrics.attempts ?? 0) > BIG_ATTEMPTS;

/** The time until which a run was so quiet that a warm start can replace that part, or 0 if there is none. */
function calmUntilOf(whole: Trial): number {
  const { scenario, result } = whole;
  const traffics = Object.values(scenario.traffic);
  const starts = [...scenario.events, ...traffics.flatMap(({ crowd }) => crowd ?? [])].map(({ at }) => at);
  const until = Math.min(...starts) - LEAD_MS;
  const before = result.timeline.filter(({ t_ms }) => t_ms < until);
  const canSkip =
    isBig(whole) &&
    until > 0 &&
    until < Infinity &&
    cachesOf(scenario).every(({ start }) => start === 'steady') &&
    // The system at that moment, and again at the end, is then under at least the strain of any moment before it.
    !scenario.events.some((event) => event.do === 'change') &&
    traffics.every((traffic) =>
      [until, scenario.duration].every((at) => peakRps([traffic], until) <= rateAt(traffic.rps, at)),
    ) &&
    sum(before.map(({ unserved }) => unserved)) <= STILL_CALM * sum(before.map(({ arrivals }) => arrivals));
  return canSkip ? until : 0;
}

/** When a run's requests began to fail, or if none did, when they waited longest. */
function troubleStartOf({ result }: Trial): number {
  let failuresToGo = unservedOf(result) / 100;
  const failing = result.timeline.find(({ unserved }) => {
    failuresToGo -= unserved;
    return failuresToGo < 0;
  });
  return (failing ?? result.timeline.reduce((a, b) => ((b.p99_wait_ms ?? 0) > (a.p99_wait_ms ?? 0) ? b : a))).t_ms;
}

/** The shortcuts for ranking defences quickly. Such a trial can rule a defence out, but cannot show that it is enough. */
export function screeningFor(missed: Trial): Shortcuts {
  const { duration } = missed.scenario;
  const excerpt = { from: calmUntilOf(missed), until: Math.min(duration, troubleStartOf(missed) + TROUBLE_MS) };
  const savesMuch =
    missed.meets === false &&
    isBig(missed) &&
    excerpt.until > excerpt.from &&
    excerpt.until - excerpt.from < duration / 2;
  return { endWhen: 'hopeless', ...(savesMuch && { excerpt }) };
}

/** Whether a miss in a run without its calm start is one over the whole run too. Undefined if only that run can tell. */
function isStillMissed(
  { metric, figure }: Expectation,
  { scenario }: Trial,
  bounds: Bound[],
  calmUntil: number,
): boolean | undefined {
  const { name, traffic } = partsOf(metric);
  if (/^p\d+_wait_ms$/.test(name)) return undefined;
  if (name !== 'success_rate' || figure === null) return true;
  const traffics = Object.entries(scenario.traffic).flatMap(([each, settings]) =>
    !traffic || each === traffic ? settings : [],
  );
  const [calm, all] = [calmUntil, scenario.duration].map((until) =>
    sum(traffics.map((each) => requestsOf({ ...each, crowd: until === calmUntil ? undefined : each.crowd }, until))),
  ) as [number, number];
  return !bounds.find((bound) => bound.metric === metric)?.holds(1 - (1 - figure) * (1 - calm / all));
}

/** Judges a change to a run by the quickest method that gives the same verdict. The figures are partial, and must not be shown. */
export async function judgeQuickly(
  trials: Trials,
  whole: Trial,
  changes: object,
  seed?: number,
): Promise<Trial | undefined> {
  const metrics = trials.bounds.map(({ metric }) => metric);
  // A worst minute over less than a minute would be too low.
  const latest = metrics.some(isByMinute) ? whole.scenario.duration - MINUTE_MS : Infinity;
  const from = metrics.every((metric) => UNHARMED_BY_CALM.test(metric)) ? Math.min(calmUntilOf(whole), latest) : 0;
  const excerpt = { from, until: whole.scenario.duration };
  const rest = from > 0 ? await trials.run(changes, { excerpt, seed, endWhen: 'missed' }) : undefined;
  if (rest?.meets === false) return rest;
  if (rest && rest.result.collapsed_at_ms === undefined && rest.result.stopped_at_ms === undefined && !rest.doubt) {
    const missed = rest.misses.map((miss) => isStillMissed(miss, rest, trials.bounds, from));
    if (missed.includes(true) || !missed.includes(undefined)) return { ...rest, meets: !missed.includes(true) };
  }
  return trials.runLongEnough(changes, { seed, endWhen: 'missed' });
}
