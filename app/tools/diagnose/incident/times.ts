import type { Stretch } from '../log/access-log.ts';

/** In UTC, and no finer than the log can tell. */
export const isoTime = (time: number, resolutionMs = 1) =>
  new Date(Math.floor(time / resolutionMs) * resolutionMs).toISOString();

export const whenOf = ({ from, to }: Stretch, resolutionMs = 1) => ({
  from: isoTime(from, resolutionMs),
  to: isoTime(to, resolutionMs),
});

export const clockTime = (time: number | string) => new Date(time).toISOString().slice(11, 19);

/** Such as 2026-03-01 12:00:00. */
export const dateAndTime = (time: number | string) => `${new Date(time).toISOString().slice(0, 10)} ${clockTime(time)}`;

/** Such as "9 s", "3 min 20 s" or "2 h 5 min", and at least a second. */
export function lengthInWords(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  const [large, small] =
    seconds < 3600
      ? [`${Math.floor(seconds / 60)} min`, `${seconds % 60} s`]
      : [`${Math.floor(seconds / 3600)} h`, `${Math.floor(seconds / 60) % 60} min`];
  return [large, small].filter((part) => !part.startsWith('0')).join(' ');
}
