import { type Diagnosis, diagnoseLog, type LogOutcome } from '../diagnose-log.ts';
import type { Comparison } from '../scenario/compare.ts';
import type { Account } from './account.ts';
import { type LogTimeline, timelineOf } from './timeline.ts';

/** All that the page for a postmortem shows. */
export interface Postmortem
  extends Pick<
    LogOutcome,
    'summary' | 'impact' | 'findings' | 'advice' | 'timeline' | 'records' | 'span' | 'notes' | 'episode_count'
  > {
  episodes: (Account & { timeline?: LogTimeline })[];
  comparison?: Omit<Comparison, 'correct'>;
}

/** The page gets shared, so it contains no log line, and no query or other parameter, which may hold a token. */
export function postmortemOf({ read, analysis }: Diagnosis, comparison: Comparison | undefined): Postmortem {
  const nameOf = (row: number) => analysis.nameOf(row).replace(/([?;#&]).+/s, '$1…');
  const { outcome, told } = diagnoseLog(read, { ...analysis, nameOf });
  const { summary, impact, findings, advice, timeline, records, span, notes, episode_count } = outcome;
  const episodes = [...told]
    .sort(([a], [b]) => a.from - b.from)
    .map(([episode, account]) => ({ ...account, timeline: told.size > 1 ? timelineOf(analysis, episode) : undefined }));
  return { summary, impact, findings, advice, timeline, records, span, notes, episode_count, episodes, comparison };
}
