import { formatDuration } from '../../../../shared/stats/duration.ts';
import type { TimeRange } from '../log/access-log.ts';

/** In UTC, and no finer than the log can tell. */
export const isoTime = (time: number, resolutionMs = 1) =>
  new Date(Math.floor(time / resolutionMs) * resolutionMs).toISOString();

export const whenOf = ({ from, to }: TimeRange, resolutionMs = 1) => ({
  from: isoTime(from, resolutionMs),
  to: isoTime(to, resolutionMs),
});

export const clockTime = (time: number | string) => new Date(time).toISOString().slice(11, 19);

/** Such as 2026-03-01 12:00:00. */
export const dateAndTime = (time: number | string) => `${new Date(time).toISOString().slice(0, 10)} ${clockTime(time)}`;

/** A duration from a log, rounded to whole seconds and never below one. */
export const formatLogDuration = (ms: number) => formatDuration(1000 * Math.max(1, Math.round(ms / 1000)));
