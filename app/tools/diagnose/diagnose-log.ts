import { type Finding, judged, type Outcome } from '../verdict.ts';
import { findHotKeys } from './detect/hot-key.ts';
import { findManyKeyFailures } from './detect/many-keys.ts';
import { findPenetration } from './detect/penetration.ts';
import { type LogFinding, type Mode, whenOf } from './finding.ts';
import type { AccessLog, Row } from './log/access-log.ts';
import type { ReadLog } from './log/read-log.ts';

export interface LogOutcome extends Outcome {
  records: number;
  skipped: number;
  span: { from: string; to: string };
  findings: LogFinding[];
  /** Failures that this log could not show even if they had happened. */
  cannot_tell: Mode[];
  notes: string[];
}

const NEEDS: Record<'cache' | 'duration' | 'status', Finding & { modes: Mode[] }> = {
  cache: {
    modes: ['hot-key', 'mass-expiry', 'cache-crash'],
    summary: 'The log has no cache status.',
    evidence: 'Without it a miss looks like a hit, so hot-key, mass-expiry and cache-crash cannot be told.',
    fix: 'Log $upstream_cache_status in nginx, or %{cache-status}e in Apache. If it is there under another name, give --cache-field.',
  },
  duration: {
    modes: [],
    summary: 'The log has no request time.',
    evidence:
      'Without it the overlap of misses and their cost cannot be told, so a small hot-key stampede goes unseen.',
    fix: 'Log $request_time in nginx, or %D in Apache. If it is there under another name, give --duration-field.',
  },
  status: {
    modes: ['penetration'],
    summary: 'The log has no HTTP status.',
    evidence: 'Without it penetration cannot be told.',
    fix: 'Log $status in nginx, or %>s in Apache. If it is there under another name, give --status-field.',
  },
};

function lacksOf(log: AccessLog) {
  return Object.entries(NEEDS).flatMap(([field, need]) => (log.has[field as keyof typeof NEEDS] ? [] : need));
}

export function diagnoseLog({ log, skipped, notes }: ReadLog): LogOutcome {
  const byTime = log.byTime();
  const findings = [...findManyKeyFailures(log, byTime), ...findHotKeys(log), ...findPenetration(log, byTime)];
  const lacks = lacksOf(log);
  const untold = lacks.flatMap(({ modes }) => modes);
  const summary =
    untold.length > 0
      ? `No finding, but this log cannot show ${untold.join(', ')}.`
      : 'Fine: no hot key, mass expiry, penetration or cache crash.';
  const outcome = judged(
    findings,
    lacks.map(({ modes: _modes, ...advice }) => advice),
    summary,
  );
  const isMostlyUnread = findings.length === 0 && skipped > log.size;
  const canTell = (log.has.cache || log.has.status) && !isMostlyUnread;
  return {
    ...outcome,
    verdict: canTell ? outcome.verdict : 'inconclusive',
    summary: isMostlyUnread
      ? 'No finding, but most lines could not be read. Filter the log down to its requests.'
      : outcome.summary,
    records: log.size,
    skipped,
    span: whenOf({ from: log.time(byTime[0] as Row), to: log.time(byTime.at(-1) as Row) }),
    cannot_tell: untold,
    notes,
  };
}
