import { plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { type Assessment, assessmentOf } from '../findings/assessment.ts';
import type { Mode } from './detect/suspect.ts';
import { doubtsOf } from './doubts.ts';
import { findingsOf, type LogFinding } from './findings.ts';
import { type Account, accountOf } from './incident/account.ts';
import { type Analysis, analyse, type Episode } from './incident/episodes.ts';
import { harmOf, worstFirst } from './incident/facts.ts';
import { type Impact, impactOf } from './incident/impact.ts';
import { type LogTimeline, timelineOf } from './incident/timeline.ts';
import { whenOf } from './incident/times.ts';
import type { ReadLog } from './log/read-log.ts';
import { notesOf } from './notes.ts';

const MOST_TOLD = 50;

export interface LogOutcome extends Assessment {
  records: number;
  /** Lines that could not be read, and the first of them. */
  skipped: number;
  first_skipped?: ReadLog['firstSkipped'];
  /** Lines that are no client's request. */
  ignored: number;
  dialect: string;
  unknown_statuses: Record<string, number>;
  span: { from: string; to: string };
  findings: LogFinding[];
  impact?: Impact;
  /** In order of time. Of very many, the worst. */
  episodes: Account[];
  episode_count: number;
  timeline?: LogTimeline;
  /** Failures that this log could not show even if they had happened. */
  cannot_tell: Mode[];
  notes: string[];
}

export interface Diagnosis {
  outcome: LogOutcome;
  read: ReadLog;
  analysis: Analysis;
  /** The episodes that the outcome tells, the worst first. */
  told: Map<Episode, Account>;
}

/** By the requests that failed, then by those that were slow, then by the size of the cause. */
function ranked(analysis: Analysis): Episode[] {
  const weighed = analysis.episodes.map((episode) => ({
    episode,
    ...harmOf(analysis, analysis.log.during(episode)),
    size: sum(episode.causes.map(({ rows }) => rows.length)),
  }));
  return weighed.sort((a, b) => worstFirst(a, b) || b.size - a.size).map(({ episode }) => episode);
}

export function diagnoseLog(read: ReadLog, analysis = analyse(read.log, read.dialect)): Diagnosis {
  const { log, firstSkipped } = read;
  const told = new Map(
    ranked(analysis)
      .slice(0, MOST_TOLD)
      .map((episode) => [episode, accountOf(analysis, episode)]),
  );
  const inOrder = analysis.episodes.filter((episode) => told.has(episode));
  const [first, last] = [inOrder[0], inOrder.at(-1)];
  const [findings, impact] = [findingsOf(analysis), impactOf(analysis, told)];

  const doubts = doubtsOf(read, analysis);
  const unseen = new Set(
    doubts.flatMap(({ modes }) => modes).filter((mode) => !findings.some((found) => found.mode === mode)),
  );
  const decisive = findings.length === 0 && doubts.find(({ modes }) => modes.length > 0);
  const advice = doubts
    .filter(({ fix }) => !findings.some(({ to_be_sure }) => to_be_sure === fix))
    .map(({ modes: _modes, ...doubt }) => doubt);
  const whenFine = `The log shows no hot key, mass expiry, penetration or cache crash${impact?.failed ? `, but ${plural(impact.failed, 'request')} failed` : ''}.`;

  const outcome: LogOutcome = {
    ...assessmentOf(findings, advice, whenFine),
    ...(decisive && { verdict: 'inconclusive' as const, summary: `Inconclusive. ${decisive.summary}` }),
    records: log.size,
    skipped: read.skipped,
    first_skipped: firstSkipped && { ...firstSkipped, text: firstSkipped.text.slice(0, 200) },
    ignored: read.ignored,
    dialect: read.dialect.name,
    unknown_statuses: Object.fromEntries(read.unknownStatuses),
    span: whenOf(log.rangeOf(log.byTime), log.resolutionMs),
    impact,
    episodes: inOrder.map((episode) => told.get(episode) as Account),
    episode_count: analysis.episodes.length,
    timeline: first && last && timelineOf(analysis, { from: first.from, to: last.to }),
    cannot_tell: [...unseen],
    notes: notesOf(read),
  };
  return { outcome, read, analysis, told };
}
