import { formatDuration } from '../../../shared/stats/duration.ts';
import { plural } from '../../../shared/stats/format.ts';
import type { Finding } from '../findings/assessment.ts';
import { statusList, successes } from './burst.ts';
import type { Phase, Phases } from './phase.ts';

const counts = (phase: Phase) =>
  `${plural(phase.requests, 'caller')} caused ${plural(phase.origin_computations, 'computation')}, with up to ${phase.stampede_depth} at once.`;

const COALESCE =
  'Make requests for one key share a single call to the origin. In nginx, set proxy_cache_lock on, with proxy_cache_lock_timeout and proxy_cache_lock_age longer than the origin takes. In an application, use single-flight. If there was one computation for each of your instances, each instance already does this.';

const STAMPEDES = {
  cold: { summary: 'A cold key stampedes.', fix: COALESCE },
  expired: {
    summary: 'An expired key stampedes.',
    fix: 'Serve the old value while one request refreshes it. In nginx, set proxy_cache_use_stale updating, because proxy_cache_lock covers only new entries. In Varnish, use grace. In an application, use a soft TTL.',
  },
  missing: {
    summary: 'Requests for something that does not exist all reach the origin.',
    fix: 'Cache a 404 for a few seconds, and make concurrent requests for it share one call.',
  },
};

function judgeUncacheable(phase: Phase, costMs: number): Finding[] {
  // An application may not pass the origin's body on, so too few computations is evidence as well.
  const shared = Math.max(phase.shared_answers, successes(phase) - phase.origin_computations);
  if (shared > 0) {
    return [
      {
        summary: 'A private answer was shared between callers.',
        evidence: `The origin said "private, no-store" and set a cookie, and ${plural(shared, 'caller')} got an answer that was made for another caller.`,
        fix: "Never cache or coalesce such answers by URL alone, because one user would see another user's page. Honour Cache-Control, or put the user in the key. If you are probing a data cache that does not read HTTP headers, leave this phase out with --phases.",
      },
    ];
  }
  const inSingleFile = phase.stampede_depth === 1 && phase.origin_computations >= 3;
  const heldBack = phase.stampede_depth < phase.origin_computations && phase.max_wait_ms > 3 * costMs + 1000;
  if (!inSingleFile && !heldBack) return [];
  return [
    {
      summary: 'Requests for an uncacheable answer are served one after another.',
      evidence: `Callers waited for each other, although none could reuse the answer. One answer takes ${formatDuration(costMs)}, and the slowest waited ${formatDuration(phase.max_wait_ms)}.`,
      fix: 'Let private routes bypass the lock (with proxy_cache off in nginx, or hit-for-miss in Varnish), or lower proxy_cache_lock_timeout to just above your slowest page.',
    },
  ];
}

/** `isCaching` is whether one request just after the cold burst stayed away from the origin. */
export function judgePhases(
  phases: Phases,
  isCaching: boolean,
  costMs: number,
): { findings: Finding[]; advice: Finding[] } {
  const findings: Finding[] = [];
  if (!isCaching) {
    findings.push({
      summary: 'Nothing is cached.',
      evidence:
        'A request just after the cold burst reached the origin again, although its answer was public and had a max-age.',
      fix: 'Turn caching on for this path, or point the probe at the cache.',
    });
  }
  for (const name of ['cold', 'expired', 'missing'] as const) {
    const phase = phases[name];
    if (phase && phase.origin_computations > 1) findings.push({ ...STAMPEDES[name], evidence: counts(phase) });
  }
  for (const name of ['cold', 'expired'] as const) {
    const phase = phases[name];
    if (!phase || successes(phase) === phase.requests) continue;
    findings.push({
      summary: `Callers failed in the ${name} burst.`,
      evidence: `The origin answered 200, and the callers got ${statusList(phase)}.`,
      fix: 'Let callers wait for the shared answer. If a rate limit refused them, lower --concurrency or exempt the probe.',
    });
  }
  if (phases.uncacheable) findings.push(...judgeUncacheable(phases.uncacheable, costMs));

  // Sharing an error has drawbacks too, so not doing so is only advice.
  const failing = phases['origin-error'];
  if (!failing || failing.origin_computations <= 1) return { findings, advice: [] };
  const advice: Finding = {
    summary: 'While the origin fails, every request reaches it.',
    evidence: `While it answered 500, ${counts(failing)} The slowest waited ${formatDuration(failing.max_wait_ms)}.`,
    fix: 'Cache errors for a second, serve stale on error, or put a circuit breaker in front of the origin.',
  };
  return { findings, advice: [advice] };
}
