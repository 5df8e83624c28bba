import type { Diagnosis, LogOutcome } from '../diagnose-log.ts';
import type { Comparison } from '../scenario/compare.ts';
import type { Account } from './account.ts';
import { type Timeline, timelineOf } from './timeline.ts';

/** All that the page for a postmortem shows. */
export interface Postmortem
  extends Pick<
    LogOutcome,
    'summary' | 'impact' | 'findings' | 'advice' | 'timeline' | 'records' | 'span' | 'notes' | 'episode_count'
  > {
  episodes: (Account & { timeline?: Timeline })[];
  comparison?: Omit<Comparison, 'correct'>;
}

/** The page is passed around. So it has no line of the log, and no query, which may hold a token. */
export function postmortemOf({ outcome, analysis, told }: Diagnosis, comparison: Comparison | undefined): Postmortem {
  const { summary, impact, findings, advice, timeline, records, span, notes, episode_count } = outcome;
  const episodes = [...told]
    .sort(([a], [b]) => a.from - b.from)
    .map(([episode, account]) => ({ ...account, timeline: told.size > 1 ? timelineOf(analysis, episode) : undefined }));
  const whole = {
    summary,
    impact,
    findings,
    advice,
    timeline,
    records,
    span,
    notes,
    episode_count,
    episodes,
    comparison,
  };
  return JSON.parse(JSON.stringify(whole), (_key, value) =>
    typeof value === 'string' ? value.replace(/\?(?:\\.|[^\s"])+/g, '?…') : value,
  );
}
