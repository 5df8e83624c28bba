import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { and } from '../../../shared/stats/format.ts';
import { type Assessment, assessmentOf, inconclusive, withDoubt } from '../findings/assessment.ts';
import { statusList } from './burst.ts';
import { type Answer, type ProbeKey, startCountingOrigin } from './counting-origin.ts';
import { firstContact } from './first-contact.ts';
import { judgePhases } from './judge.ts';
import { type PhaseName, type Phases, runPhase } from './phase.ts';

export interface ProbeOptions {
  origin_host: string;
  origin_port: number;
  ttl: number;
  cost: number;
  concurrency: number;
  wait: number;
  phases: readonly PhaseName[];
}

export type ProbeOutcome = Assessment & { phases: Phases };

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
  const burst = (step: string, key: ProbeKey, callers = concurrency) => {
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
        doubt =
          'The probe could not confirm that the answer was cached, because the entry may have expired before it was checked. Raise --ttl.';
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

    const { findings, advice } = judgePhases(phases, isCaching, cost);
    const outcome = assessmentOf(
      findings,
      advice,
      `The cache passed every phase that was tried: ${and.format(chosen)}.`,
    );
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
    ? `The entry never expired: it was still cached ${formatDuration(ttlMs + ROUNDING_MS)} later, so expiry was not tested. Set --ttl to the TTL that your cache uses.`
    : `The ${name} burst tested nothing: it never reached the origin, and got ${statusList(phase)}. A circuit breaker may have opened. Wait, and run this phase alone with --phases.`;
}
