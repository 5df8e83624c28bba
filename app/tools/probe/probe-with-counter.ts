import { type Clock, sleep } from '../../../shared/library/time/clock.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import { type Assessment, assessmentOf, type Finding, inconclusive, withDoubt } from '../findings/assessment.ts';
import { type BurstResult, statusList, successes } from './burst.ts';
import { ROUNDING_MS } from './probe.ts';

export const COUNTER_PHASES = ['now', 'expired'] as const;

type Name = (typeof COUNTER_PHASES)[number];

interface CountedPhase extends BurstResult {
  /** How far the counter moved. */
  origin_computations: number;
  /** How far it would have moved in that time with no burst. */
  background: number;
}

type TimedPhase = Omit<CountedPhase, 'background'> & { ms: number };

export interface Service {
  clock: Clock;
  send(callers: number): Promise<BurstResult>;
  count(): Promise<number>;
}

export interface CounterOptions {
  ttl: number;
  cost: number;
  concurrency: number;
  phases: readonly Name[];
}

const POLLS = 4;
const READINGS = 3;
const LEAST_STILL_MS = 1000;
const IDLE_MS = 2000;
/** A count up to this could be other traffic that is too rare to have shown, so the counter is watched some more. */
const SMALL_COUNT = 5;
const SECOND_IDLE_MS = 6000;
const QUICK_MS = 50;

const FIX =
  'Let callers that miss share one load (single-flight), and serve the old value while it refreshes. If there was one computation for each of your instances, single-flight already works within each.';

const WENT_DOWN =
  'The counter went down during the probe, so the result is inconclusive. Either the service restarted, or several instances take turns at that URL. Give the address of one instance, both for the page and for --counter.';

/** Sends bursts to exactly the given URL, and reads from the service's own counter how many computations each caused. */
export async function probeWithCounter(
  service: Service,
  { ttl, cost, concurrency, phases: chosen }: CounterOptions,
  onStep: (step: string) => void,
): Promise<Assessment & { phases: Partial<Record<Name, CountedPhase>> }> {
  const { clock, send } = service;
  let [lastCount, hasFallen] = [-Infinity, false];
  /** Several readings in a row reach each instance behind a load balancer, and their counters then differ. */
  async function count(): Promise<number> {
    for (let reading = 0; reading < READINGS; reading++) {
      const now = await service.count();
      hasFallen ||= now < lastCount;
      lastCount = now;
    }
    return lastCount;
  }
  const idle = { ms: 0, moved: 0 };
  async function watchIdle(step: string, ms: number): Promise<void> {
    onStep(step);
    const before = await count();
    await sleep(clock, ms);
    idle.moved += Math.max(0, (await count()) - before);
    idle.ms += ms;
  }

  let slowestMs = cost;
  async function burst(step: string, callers: number): Promise<TimedPhase> {
    onStep(step);
    const [before, startedAt] = [await count(), clock.now()];
    const sent = await send(callers);
    slowestMs = Math.max(slowestMs, sent.p50_wait_ms);
    const after = await settledCount({ clock, count }, Math.max(LEAST_STILL_MS, 2 * slowestMs));
    return { ...sent, origin_computations: after - before, ms: clock.now() - startedAt };
  }

  await watchIdle('watching the counter', IDLE_MS);
  const timed: Partial<Record<Name, TimedPhase>> = {};
  const first = await burst('now', chosen.includes('now') ? concurrency : 1);
  if (chosen.includes('now')) timed.now = first;
  if (successes(first) > 0 && chosen.includes('expired')) {
    await watchIdle('waiting for the entry to expire', ttl + ROUNDING_MS);
    timed.expired = await burst('expired', concurrency);
  }
  const isSmall = ({ origin_computations: moved }: TimedPhase) => moved > 1 && moved <= SMALL_COUNT;
  if (idle.moved === 0 && Object.values(timed).some(isSmall)) await watchIdle('watching the counter', SECOND_IDLE_MS);

  const phases: Partial<Record<Name, CountedPhase>> = Object.fromEntries(
    Object.entries(timed).map(([name, { ms, ...phase }]) => [
      name,
      { ...phase, background: Math.ceil((ms * idle.moved) / idle.ms) },
    ]),
  );
  if (successes(first) === 0) {
    const why = `No request succeeded. The answers were ${statusList(first)}. ${first.error ?? 'Is that the right URL?'}`;
    return { ...inconclusive(why), phases };
  }
  // No count can be trusted then, not even one that rose.
  if (hasFallen) return { ...inconclusive(WENT_DOWN), phases };
  const tried = Object.entries(phases);
  const findings = tried.flatMap(([name, phase]) => judge(name, phase));
  const whenFine = `There is no stampede: ${plural(concurrency, 'caller')} at once caused at most one computation.`;
  return {
    ...withDoubt(assessmentOf(findings, adviceOn(Object.values(phases)), whenFine), doubtAbout(phases, ttl)),
    phases,
  };
}

/** Refreshes that nobody waits for may run one after another. Other traffic may never let the counter rest. */
async function settledCount({ clock, count }: Omit<Service, 'send'>, stillMs: number): Promise<number> {
  const giveUpAt = clock.now() + 5 * stillMs;
  let [last, movedAt] = [await count(), clock.now()];
  while (clock.now() < Math.min(movedAt + stillMs, giveUpAt)) {
    await sleep(clock, stillMs / POLLS);
    const now = await count();
    if (now !== last) [last, movedAt] = [now, clock.now()];
  }
  return last;
}

/** Other traffic comes at random, so the count must pass it by a wide margin. */
const isAboveBackground = ({ origin_computations, background }: CountedPhase) =>
  origin_computations > 1 + (background > 0 ? 2 * background + 4 * Math.sqrt(background) : 0);

function judge(name: string, phase: CountedPhase): Finding[] {
  const { requests, origin_computations, background } = phase;
  const others = background > 0 ? `, where other traffic explains about ${formatNumber(background)}` : '';
  const stampede = {
    summary: name === 'expired' ? 'An expired key stampedes.' : 'The key stampedes, or is not cached.',
    evidence: `During a burst of ${plural(requests, 'request')}, the counter of origin calls rose by ${formatNumber(origin_computations)}${others}.`,
    fix: FIX,
  };
  const failures = {
    summary: `Callers failed in the ${name === 'now' ? 'first' : name} burst.`,
    evidence: `They got ${statusList(phase)}.`,
    fix: isAboveBackground(phase)
      ? 'The stampede has probably overloaded the origin, so fix that first and probe again.'
      : 'If a rate limit refused them, lower --concurrency or exempt the probe.',
  };
  return [...(isAboveBackground(phase) ? [stampede] : []), ...(successes(phase) < requests ? [failures] : [])];
}

function doubtAbout({ now, expired }: Partial<Record<Name, CountedPhase>>, ttlMs: number): string | undefined {
  const phases = [now, expired].filter((phase) => phase !== undefined);
  if (phases.some((phase) => phase.background > 0 && !isAboveBackground(phase)))
    return 'The counter also rises between the bursts, so the probe cannot tell one computation from a few. Count only this key, or probe a quiet instance.';
  if (phases.every(({ origin_computations }) => origin_computations === 0))
    return `The counter never moved, so the result is inconclusive. Either it does not count this key's computations, as when --metric has the wrong labels, or the key stayed cached${expired ? ` for over ${formatDuration(ttlMs)}. In that case, set --ttl to its TTL` : ''}.`;
  if (expired?.origin_computations === 0)
    return `The entry never expired: it was still cached ${formatDuration(ttlMs + ROUNDING_MS)} later, so expiry was not tested. Set --ttl to its TTL, or raise --cost if a refresh takes longer.`;
  return undefined;
}

function adviceOn(phases: CountedPhase[]): Finding[] {
  const loaded = phases.filter(({ origin_computations }) => origin_computations === 1);
  if (loaded.length === 0 || loaded.some(({ p50_wait_ms }) => p50_wait_ms > QUICK_MS)) return [];
  return [
    {
      summary: 'Hardly anyone waited for the computation.',
      evidence:
        'Either the old value was served meanwhile, or the computation finished before the second caller arrived. In the second case, the probe would not notice a missing defence.',
      fix: 'If the computation is that quick, probe a slower key too.',
    },
  ];
}
