import { plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { judged, type Outcome } from '../verdict.ts';
import { findHotKeys } from './detect/hot-key.ts';
import { findManyKeyFailures } from './detect/many-keys.ts';
import { findPenetration } from './detect/penetration.ts';
import { doubtsOf } from './doubts.ts';
import { type Episode, type LogFinding, type Mode, type Suspect, whenOf } from './finding.ts';
import { type Account, narrator, type Scene } from './incident/account.ts';
import { type Incident, incidentsOf } from './incident/incidents.ts';
import { kindsOf } from './incident/kinds.ts';
import { type Timeline, timelineOf } from './incident/timeline.ts';
import { Trouble } from './incident/trouble.ts';
import { countOf, type Row } from './log/access-log.ts';
import type { ReadLog } from './log/read-log.ts';

const MOST_HOT_KEYS = 5;
const MOST_EPISODES = 50;

export interface LogOutcome extends Outcome {
  records: number;
  skipped: number;
  dialect: string;
  unknown_statuses: Record<string, number>;
  span: { from: string; to: string };
  findings: LogFinding[];
  /** In order of time. Of very many, the worst. */
  episodes: Account[];
  episode_count: number;
  timeline?: Timeline;
  /** Failures that this log could not show even if they had happened. */
  cannot_tell: Mode[];
  notes: string[];
}

export interface Diagnosis {
  outcome: LogOutcome;
  scene: Scene;
  /** Those that `outcome.episodes` tells, in the same order. */
  incidents: Incident[];
}

export function diagnoseLog(read: ReadLog): Diagnosis {
  const { log } = read;
  const suspects = [...findManyKeyFailures(log), ...findHotKeys(log), findPenetration(log)];
  const kinds = kindsOf(log, suspects);
  const scene = { log, kinds, trouble: new Trouble(log, kinds) };
  const all = incidentsOf(log, suspects, scene.trouble);
  const incidents = worstOf(scene, all, MOST_EPISODES).sort((a, b) => a.from - b.from);
  const episodes = incidents.map(narrator(scene, all));

  const findings = findingsOf(suspects, all);
  const doubts = doubtsOf(read, findings.length > 0);
  const untold = [...new Set(doubts.flatMap(({ modes }) => modes))].filter(
    (mode) => !findings.some((found) => found.mode === mode),
  );
  const failed = sum(episodes.map((episode) => episode.failed));
  const whenFine =
    failed > 0
      ? `No hot key, mass expiry, penetration or cache crash shows, but ${plural(failed, 'request')} failed.`
      : 'Fine: no hot key, mass expiry, penetration or cache crash.';
  const cannotTell = {
    verdict: 'inconclusive' as const,
    summary: `No finding, but this log cannot show ${untold.join(', ')}.`,
  };
  const [first, last] = [incidents[0], incidents.at(-1)];
  const unlogged = log.has.cache ? countOf(log.byTime, (row) => log.cache(row) === 'unlogged') : 0;
  const outcome: LogOutcome = {
    ...judged(
      findings,
      doubts.map(({ modes: _modes, ...advice }) => advice),
      whenFine,
    ),
    ...(findings.length === 0 && untold.length > 0 && cannotTell),
    records: log.size,
    skipped: read.skipped,
    dialect: read.dialect,
    unknown_statuses: Object.fromEntries(read.unknownStatuses),
    span: whenOf({ from: log.time(log.byTime[0] as Row), to: log.time(log.byTime.at(-1) as Row) }, log.resolutionMs),
    episodes,
    episode_count: all.length,
    timeline: first && last && timelineOf(scene, { from: first.from, to: last.to }),
    cannot_tell: untold,
    notes: [
      ...read.notes,
      ...(unlogged > 0 ? [`${plural(unlogged, 'request')} had no cache status, and may not have met the cache.`] : []),
    ],
  };
  return { outcome, scene, incidents };
}

/** By the requests that failed, then by those that were slow, then by the size of the cause. */
export function worstOf({ log, trouble }: Scene, incidents: Incident[], most: number): Incident[] {
  const weighed = incidents.map((incident) => {
    const rows = log.between(incident.from, incident.to + 1);
    const size = sum(incident.causes.map(({ episode }) => episode.rows.length));
    return { incident, failed: countOf(rows, log.hasFailed), slow: countOf(rows, trouble.wasSlow), size };
  });
  weighed.sort((a, b) => b.failed - a.failed || b.slow - a.slow || b.size - a.size);
  return weighed.slice(0, most).map(({ incident }) => incident);
}

/** One for each suspect that caused an incident, from those episodes alone. */
function findingsOf(suspects: Suspect[], incidents: Incident[]): LogFinding[] {
  const causes = new Set<Episode>(incidents.flatMap((incident) => incident.causes.map(({ episode }) => episode)));
  const guilty = suspects.filter(({ episodes }) => episodes.some((episode) => causes.has(episode)));
  const untold = new Set(guilty.filter(({ key }) => key).slice(MOST_HOT_KEYS));
  const findings = guilty
    .filter((suspect) => !untold.has(suspect))
    .map(({ describe, episodes }) =>
      describe(episodes.filter((episode) => causes.has(episode)).sort((a, b) => a.from - b.from)),
    );
  const lastHotKey = findings.findLast(({ mode }) => mode === 'hot-key');
  if (lastHotKey && untold.size > 0) lastHotKey.evidence += ` ${plural(untold.size, 'more key')} did the same.`;
  return findings;
}
