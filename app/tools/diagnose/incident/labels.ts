import type { Account } from './account.ts';
import type { LogTimeline } from './timeline.ts';
import { clockTime, dateAndTime, formatLogDuration } from './times.ts';

// What the terminal and the page for a postmortem both say.

const SERIES = { requests: 'requests', to_origin: 'to the origin', slow: 'slow', failed: 'failed' } as const;

export function headingOf({ from, to, cause, certainty, cut_short }: Account): string {
  const length = `${cut_short ? 'at least ' : ''}${formatLogDuration(Date.parse(to) - Date.parse(from))}`;
  const what = cause === 'unknown' ? 'cause unknown' : `${certainty === 'likely' ? 'likely ' : ''}${cause}`;
  return `${dateAndTime(from)} to ${clockTime(to)} UTC (${length}): ${what}`;
}

export function seriesOf(timeline: LogTimeline) {
  return Object.entries(SERIES).flatMap(([key, label]) => {
    const name = key as keyof typeof SERIES;
    const values = timeline[name];
    return values ? [{ name, label, values }] : [];
  });
}
