import { setTimeout as delay } from 'node:timers/promises';
import { formatMs, formatNumber, plural } from '../../../shared/stats/format.ts';
import { type Finding, inconclusive, judged, type Outcome, withDoubt } from '../verdict.ts';
import { ROUNDING_MS } from './probe.ts';
import { sendVolley, statusList, successes, type Volley } from './volley.ts';

export const COUNTER_PHASES = ['now', 'expired'] as const;

type Name = (typeof COUNTER_PHASES)[number];

interface CountedPhase extends Volley {
  /** How far the counter moved. */
  origin_computations: number;
  /** How far it would have moved in that time with no burst. */
  background: number;
}

export interface CounterOptions {
  ttl: number;
  cost: number;
  concurrency: number;
  phases: readonly Name[];
}

/** For a load that nobody waits for to end, and to be counted. */
const SETTLE_MS = 500;
const IDLE_MS = 2000;
const QUICK_MS = 50;

const FIX =
  'Let callers that miss share one load (single-flight), and serve the old value while it refreshes. If the count is your number of instances, each already shares.';

/** Sends bursts at the very URL, and reads from the service's own counter how many computations each caused. */
export async function probeWithCounter(
  url: URL,
  count: () => Promise<number>,
  { ttl, cost, concurrency, phases: chosen }: CounterOptions,
  onStep: (step: string) => void,
): Promise<Outcome & { phases: Partial<Record<Name, CountedPhase>> }> {
  onStep('watching the counter');
  const atFirst = await count();
  await delay(IDLE_MS);
  const perMs = Math.max(0, (await count()) - atFirst) / IDLE_MS;

  async function burst(step: string, callers: number): Promise<CountedPhase> {
    onStep(step);
    const [before, startedAt] = [await count(), performance.now()];
    const volley = await sendVolley(url, callers, cost);
    await delay(cost + SETTLE_MS);
    const origin_computations = (await count()) - before;
    return { ...volley, origin_computations, background: Math.ceil(perMs * (performance.now() - startedAt)) };
  }

  const phases: Partial<Record<Name, CountedPhase>> = {};
  const first = await burst('now', chosen.includes('now') ? concurrency : 1);
  if (chosen.includes('now')) phases.now = first;
  if (successes(first) === 0)
    return {
      ...inconclusive(
        `No caller was served: they got ${statusList(first)}. ${first.error ?? 'Is that the right URL?'}`,
      ),
      phases,
    };
  if (chosen.includes('expired')) {
    onStep('waiting for the entry to expire');
    await delay(ttl + ROUNDING_MS);
    phases.expired = await burst('expired', concurrency);
  }

  const tried = Object.entries(phases);
  const findings = tried.flatMap(([name, phase]) => judge(name, phase));
  const whenFine = `Fine: ${plural(concurrency, 'caller')} at once caused one computation at most.`;
  return { ...withDoubt(judged(findings, adviceOn(Object.values(phases)), whenFine), doubtAbout(phases, ttl)), phases };
}

/** Other traffic comes at random, so the count must pass it by a wide margin. */
const isAboveBackground = ({ origin_computations, background }: CountedPhase) =>
  origin_computations > 1 + (background > 0 ? 2 * background + 4 * Math.sqrt(background) : 0);

function judge(name: string, phase: CountedPhase): Finding[] {
  const { requests, origin_computations, background } = phase;
  const others = background > 0 ? `, where other traffic explains about ${formatNumber(background)}` : '';
  const stampede = {
    summary: name === 'expired' ? 'An expired key stampedes.' : 'The key stampedes, or is not cached.',
    evidence: `${plural(requests, 'caller')} moved the counter by ${formatNumber(origin_computations)}${others}.`,
    fix: FIX,
  };
  const failures = {
    summary: `Callers failed in the ${name === 'now' ? 'first' : name} burst.`,
    evidence: `They got ${statusList(phase)}.`,
    fix: 'If a rate limit refused them, lower --concurrency or exempt the probe.',
  };
  return [...(isAboveBackground(phase) ? [stampede] : []), ...(successes(phase) < requests ? [failures] : [])];
}

function doubtAbout({ now, expired }: Partial<Record<Name, CountedPhase>>, ttlMs: number): string | undefined {
  const phases = [now, expired].filter((phase) => phase !== undefined);
  if (phases.some(({ origin_computations }) => origin_computations < 0))
    return 'The counter went down. The service restarted, or several instances take turns at that URL: name one.';
  if (phases.some((phase) => phase.background > 0 && !isAboveBackground(phase)))
    return 'The counter also moves with no burst, so one computation cannot be told from a few. Count only this key, or probe a quiet instance.';
  if (phases.every(({ origin_computations }) => origin_computations === 0))
    return `The counter never moved, so it cannot tell. Either it does not count this key's computations, or the key stayed cached${expired ? ` for over ${formatMs(ttlMs)}: set --ttl to its TTL` : ''}.`;
  if (expired?.origin_computations === 0)
    return `The entry never expired: it was still cached ${formatMs(ttlMs + ROUNDING_MS)} later, so expiry was not tested. Set --ttl to its TTL.`;
  return undefined;
}

function adviceOn(phases: CountedPhase[]): Finding[] {
  const loaded = phases.filter(({ origin_computations }) => origin_computations === 1);
  if (loaded.length === 0 || loaded.some(({ p50_wait_ms }) => p50_wait_ms > QUICK_MS)) return [];
  return [
    {
      summary: 'Hardly anyone waited for the computation.',
      evidence:
        'Either the old value was served meanwhile, or it was over before the second caller came, which would hide a missing defence.',
      fix: 'If it is that quick, probe a slower key too.',
    },
  ];
}
