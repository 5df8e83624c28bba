import { formatMs, plural } from '../../../shared/stats/format.ts';
import type { Finding } from '../verdict.ts';
import type { Phase, Phases } from './phase.ts';
import { statusList, successes } from './volley.ts';

const counts = (phase: Phase) =>
  `${plural(phase.requests, 'caller')} caused ${plural(phase.origin_computations, 'computation')}, ${phase.stampede_depth} at once.`;

const COALESCE =
  'Coalesce requests: proxy_cache_lock on in nginx, with proxy_cache_lock_timeout and proxy_cache_lock_age above the cost; single-flight in an application. If the count is your number of instances, each already does.';

const STAMPEDES = {
  cold: { summary: 'A cold key stampedes.', fix: COALESCE },
  expired: {
    summary: 'An expired key stampedes.',
    fix: 'Serve stale while one request refreshes: proxy_cache_use_stale updating in nginx, whose proxy_cache_lock covers only new entries; grace in Varnish; a soft TTL in an application.',
  },
  missing: {
    summary: 'Requests for something that does not exist all reach the origin.',
    fix: 'Coalesce them too, and cache a 404 briefly.',
  },
};

function judgeUncacheable(phase: Phase, costMs: number): Finding[] {
  // An application may not pass the origin's body on, so too few computations is evidence as well.
  const shared = Math.max(phase.shared_answers, successes(phase) - phase.origin_computations);
  if (shared > 0) {
    return [
      {
        summary: 'A private answer was shared between callers.',
        evidence: `The origin said "private, no-store" and set a cookie, and ${plural(shared, 'caller')} got an answer made for another.`,
        fix: "Never cache or coalesce such answers by URL: one user would see another's page. Honour Cache-Control, or put the user in the key. If this is a cache of data, which reads no headers, leave this phase out with --phases.",
      },
    ];
  }
  const inSingleFile = phase.stampede_depth === 1 && phase.origin_computations >= 3;
  const heldBack = phase.stampede_depth < phase.origin_computations && phase.max_wait_ms > 3 * costMs + 1000;
  if (!inSingleFile && !heldBack) return [];
  return [
    {
      summary: 'Uncacheable answers are serialised.',
      evidence: `Callers queued for an answer that none could reuse: each takes ${formatMs(costMs)}, and the slowest waited ${formatMs(phase.max_wait_ms)}.`,
      fix: 'Let private routes bypass the lock (proxy_cache off for them in nginx; hit-for-miss in Varnish), or cut proxy_cache_lock_timeout to just above your slowest page.',
    },
  ];
}

/** `isCaching` is whether one request just after the cold burst stayed away from the origin. */
export function judge(phases: Phases, isCaching: boolean, costMs: number): { findings: Finding[]; advice: Finding[] } {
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

  // Sharing an error has its own price, so not doing so is a choice and no fault.
  const failing = phases['origin-error'];
  if (!failing || failing.origin_computations <= 1) return { findings, advice: [] };
  const advice: Finding = {
    summary: 'A failing origin gets the whole herd.',
    evidence: `While it answered 500, ${counts(failing)} The slowest waited ${formatMs(failing.max_wait_ms)}.`,
    fix: 'Cache errors for a second, serve stale on error, or put a breaker in front of the origin.',
  };
  return { findings, advice: [advice] };
}
