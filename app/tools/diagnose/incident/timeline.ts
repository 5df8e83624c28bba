import { roundStep } from '../../../../shared/stats/histogram.ts';
import { times } from '../../../../shared/stats/numbers.ts';
import type { TimeRange } from '../log/access-log.ts';
import { countOf } from '../log/rows.ts';
import type { Analysis } from './episodes.ts';

const MOST_STEPS = 120;
const MARGIN_MS = 15_000;

/** Requests by the step in which they arrived. */
export interface LogTimeline {
  from: string;
  step_ms: number;
  requests: number[];
  /** Each is left out if the log lacks a field for it. */
  to_origin?: number[];
  slow?: number[];
  failed?: number[];
}

/** A stretch, with some calm on either side where the log has it. */
export function timelineOf({ log, trouble }: Analysis, { from, to }: TimeRange): LogTimeline {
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
    slow: log.has.duration ? counts(trouble.wasSlow) : undefined,
    failed: log.has.status ? counts(log.hasFailed) : undefined,
  };
}
