import { setTimeout as delay } from 'node:timers/promises';
import { formatMs } from '../../../shared/stats/format.ts';
import { inconclusive, judged, type Outcome, withDoubt } from '../verdict.ts';
import { type Answer, type Key, startCountingOrigin } from './counting-origin.ts';
import { firstContact } from './first-contact.ts';
import { judge } from './judge.ts';
import { type PhaseName, type Phases, runPhase } from './phase.ts';
import { statusList } from './volley.ts';

export interface ProbeOptions {
  origin_host: string;
  origin_port: number;
  ttl: number;
  cost: number;
  concurrency: number;
  wait: number;
  phases: readonly PhaseName[];
}

export type ProbeOutcome = Outcome & { phases: Phases };

/** Caches count a TTL in whole seconds, and may round it up. */
export const ROUNDING_MS = 1200;

const ANSWERS: Partial<Record<PhaseName, Answer>> = {
  missing: 'missing',
  'origin-error': 'error',
  uncacheable: 'private',
};

/** Sends a burst for each phase, and a few single requests. */
export async function probe(url: URL, options: ProbeOptions, onStep: (step: string) => void): Promise<ProbeOutcome> {
  const { ttl, cost, concurrency, origin_host, origin_port, phases: chosen } = options;
  const origin = await startCountingOrigin(origin_host, origin_port, ttl, cost);
  const burst = (step: string, key: Key, callers = concurrency) => {
    onStep(step);
    return runPhase(url, key, callers, cost);
  };
  try {
    onStep('waiting for the cache to notice the origin');
    const whyUnreached = await firstContact(url, origin, `${origin_host}:${origin_port}`, options.wait);
    if (whyUnreached) return { ...inconclusive(whyUnreached), phases: {} };

    const phases: Phases = {};
    let isCaching = true;
    let doubt: string | undefined;
    if (chosen.includes('cold') || chosen.includes('expired')) {
      const page = origin.freshKey('page');
      const cold = await burst('cold', page, chosen.includes('cold') ? concurrency : 1);
      if (chosen.includes('cold')) phases.cold = cold;
      // After a slow burst the entry may simply have expired, which says nothing against the cache.
      const mayHaveExpired = cold.max_wait_ms > Math.min(cost + ttl / 2, ttl - 500);
      const isWarm = (await burst('warm', page, 1)).origin_computations === 0;
      isCaching = isWarm || mayHaveExpired;
      if (!isWarm && mayHaveExpired)
        doubt = 'The answer was not seen to be cached, but it may have expired already. Raise --ttl.';
      if (chosen.includes('expired')) {
        onStep('waiting for the entry to expire');
        await delay(ttl + ROUNDING_MS);
        phases.expired = await burst('expired', page);
      }
    }
    for (const name of chosen) {
      const answer = ANSWERS[name];
      if (answer) phases[name] = await burst(name, origin.freshKey(answer));
    }

    const { findings, advice } = judge(phases, isCaching, cost);
    const outcome = judged(findings, advice, `Fine in each phase that was tried: ${chosen.join(', ')}.`);
    return { ...withDoubt(outcome, doubt ?? doubtAbout(phases, ttl)), phases };
  } finally {
    origin.close();
  }
}

/** A phase that never reached the origin has tested nothing. */
function doubtAbout(phases: Phases, ttlMs: number): string | undefined {
  const [name, phase] = Object.entries(phases).find(([, { origin_computations }]) => origin_computations === 0) ?? [];
  if (!phase) return undefined;
  return name === 'expired'
    ? `The entry never expired: it was still cached ${formatMs(ttlMs + ROUNDING_MS)} later, so expiry was not tested. Set --ttl to the TTL that your cache uses.`
    : `The ${name} burst tested nothing: it never reached the origin, and got ${statusList(phase)}. A breaker may have opened.`;
}
