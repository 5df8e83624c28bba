import { roundStep } from '../../../../shared/stats/histogram.ts';
import { times } from '../../../../shared/stats/numbers.ts';
import { countOf } from '../log/access-log.ts';
import type { Account, Scene } from './account.ts';
import type { Stretch } from './trouble.ts';

const MOST_STEPS = 120;
const MARGIN_MS = 15_000;

/** Requests by the step in which they arrived. */
export interface Timeline {
  from: string;
  step_ms: number;
  requests: number[];
  /** Each is left out if the log lacks a field for it. */
  to_origin?: number[];
  slow?: number[];
  failed?: number[];
}

/** A stretch, with some calm on either side where the log has it. */
export function timelineOf({ log, trouble }: Scene, { from, to }: Stretch): Timeline {
  const margin = Math.max(MARGIN_MS, (to - from) / 8);
  const rows = log.between(from - margin, to + margin);
  const [first, last] = [log.time(rows[0] as number), log.time(rows.at(-1) as number)];
  const step_ms = Math.max(1000, roundStep(last - first, MOST_STEPS));
  const start = Math.floor(first / step_ms) * step_ms;
  const steps = times(Math.floor((last - start) / step_ms) + 1, (at) =>
    log.between(start + at * step_ms, start + (at + 1) * step_ms),
  );
  const counts = (holds: (row: number) => boolean) => steps.map((step) => countOf(step, holds));
  return {
    from: new Date(start).toISOString(),
    step_ms,
    requests: steps.map(({ length }) => length),
    to_origin: log.has.cache ? counts(log.reachedOrigin) : undefined,
    slow: log.has.cache && log.has.duration ? counts(trouble.wasSlow) : undefined,
    failed: log.has.status ? counts(log.hasFailed) : undefined,
  };
}

const SERIES = { requests: 'requests', to_origin: 'to the origin', slow: 'slow', failed: 'failed' } as const;

export const clockTime = (ms: number) => new Date(ms).toISOString().slice(11, 19);

export function headingOf({ from, to, cause }: Account): string {
  const seconds = Math.max(1, Math.round((Date.parse(to) - Date.parse(from)) / 1000));
  return `${from.slice(0, 10)} ${clockTime(Date.parse(from))} to ${clockTime(Date.parse(to))} UTC (${seconds} s): ${cause === 'unknown' ? 'cause unknown' : cause}`;
}

export function seriesOf(timeline: Timeline): { name: string; label: string; values: number[] }[] {
  return Object.entries(SERIES).flatMap(([name, label]) => {
    const values = timeline[name as keyof typeof SERIES];
    return values ? [{ name, label, values }] : [];
  });
}
