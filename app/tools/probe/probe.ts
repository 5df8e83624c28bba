import { setTimeout as delay } from 'node:timers/promises';
import { formatMs } from '../../../shared/stats/format.ts';
import { judged, type Outcome } from '../verdict.ts';
import { type CountingOrigin, type Key, startCountingOrigin } from './counting-origin.ts';
import { judge, statusList } from './judge.ts';
import { type Phase, type Phases, runPhase } from './phase.ts';

export interface ProbeOptions {
  origin_host: string;
  origin_port: number;
  ttl: number;
  cost: number;
  concurrency: number;
}

export type ProbeOutcome = Outcome & { phases: Phases };

/** Caches count a TTL in whole seconds, and may round it up. */
const ROUNDING_MS = 1200;

/** Sends five bursts and one more request, and never more. */
export async function probe(url: URL, options: ProbeOptions, onStep: (step: string) => void): Promise<ProbeOutcome> {
  const { ttl, cost, concurrency } = options;
  const origin = await startCountingOrigin(options.origin_host, options.origin_port, ttl, cost);
  const burst = (step: string, key: Key, callers = concurrency) => {
    onStep(step);
    return runPhase(url, key, callers, cost);
  };
  try {
    const page = origin.freshKey('page');
    const cold = await burst('cold', page);
    if (cold.origin_computations === 0) {
      return {
        verdict: 'inconclusive',
        summary: whyUnreached(cold, origin, options),
        findings: [],
        advice: [],
        phases: { cold },
      };
    }
    const warm = await burst('warm', page, 1);
    onStep('waiting for the entry to expire');
    await delay(ttl + ROUNDING_MS);
    const phases = {
      cold,
      expired: await burst('expired', page),
      missing: await burst('missing', origin.freshKey('missing')),
      'origin-error': await burst('origin-error', origin.freshKey('error')),
      uncacheable: await burst('uncacheable', origin.freshKey('private')),
    };

    // After a slow burst the entry may simply have expired, which says nothing against the cache.
    const couldHaveExpired = cold.max_wait_ms - cost > ttl / 2;
    const { findings, advice } = judge(phases, warm.origin_computations === 0 || couldHaveExpired, cost);
    const outcome = judged(
      findings,
      advice,
      'Fine: cold, expired and missing keys each reached the origin once at most, and private answers stayed private.',
    );
    const doubt = doubtAbout(phases, ttl);
    if (!doubt) return { ...outcome, phases };
    if (findings.length > 0) return { ...outcome, summary: `${outcome.summary} ${doubt}`, phases };
    return { ...outcome, verdict: 'inconclusive', summary: doubt, phases };
  } finally {
    origin.close();
  }
}

function whyUnreached(cold: Phase, origin: CountingOrigin, { origin_host, origin_port }: ProbeOptions): string {
  const seen = `No request for the probe's key reached its origin; the callers got ${statusList(cold)}.`;
  if (cold.statuses.none === cold.requests) return `${seen} ${cold.error} Is the cache running at that URL?`;
  if (Object.keys(cold.statuses).some((status) => status.startsWith('3')))
    return `${seen} Redirects are not followed: give the final URL.`;
  if (origin.strays() > 0) return `${seen} Other requests did: the last part of the path must be passed on.`;
  return `${seen} Point the cache at ${origin_host}:${origin_port}, and let it retry a backend that was down.`;
}

/** A phase that never reached the origin has tested nothing. */
function doubtAbout(phases: Required<Phases>, ttlMs: number): string | undefined {
  if (phases.expired.origin_computations === 0) {
    return `The entry never expired: it was still cached ${formatMs(ttlMs + ROUNDING_MS)} later, so expiry was not tested. Set --ttl to the TTL that your cache uses.`;
  }
  if (phases.uncacheable.origin_computations > 0) return undefined;
  return `Private answers were not tested: that burst never reached the origin, and got ${statusList(phases.uncacheable)}. A breaker may have opened.`;
}
