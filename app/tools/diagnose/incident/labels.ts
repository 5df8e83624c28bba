import type { Account } from './account.ts';
import type { LogTimeline } from './timeline.ts';
import { dateAndTime, formatLogDuration } from './times.ts';

// What the terminal and the page for a postmortem both say.

const SERIES = { requests: 'requests', to_origin: 'to the origin', slow: 'slow', failed: 'failed' } as const;

export function headingOf({ from, to, cause, certainty, cut_short, shared_load }: Account): string {
  const length = `${cut_short ? 'at least ' : ''}${formatLogDuration(Date.parse(to) - Date.parse(from))}`;
  const withoutCause = shared_load ? 'waiting for a shared load' : 'cause unknown';
  const what = cause === 'unknown' ? withoutCause : `${certainty === 'likely' ? 'likely ' : ''}${cause}`;
  return `${dateAndTime(from)} UTC, for ${length}: ${what}`;
}

export function seriesOf(timeline: LogTimeline) {
  return Object.entries(SERIES).flatMap(([key, label]) => {
    const name = key as keyof typeof SERIES;
    const values = timeline[name];
    return values ? [{ name, label, values }] : [];
  });
}
