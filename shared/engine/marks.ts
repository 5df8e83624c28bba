import { formatDuration } from '../stats/duration.ts';
import { and } from '../stats/format.ts';
import type { TimelinePoint } from './report.ts';

export interface Mark {
  label: string;
  at: number;
  /** The start of its interval. */
  t_ms: number;
}

/** A label appears once in an interval, with the time of its first occurrence. */
export function addMark(point: TimelinePoint, label: string, at: number): void {
  if (point.marks?.includes(label)) return;
  point.marks = [...(point.marks ?? []), label];
  point.mark_times_ms = [...(point.mark_times_ms ?? []), Math.round(at)];
}

export function marksOf(timeline: TimelinePoint[]): Mark[] {
  return timeline.flatMap(({ t_ms, marks = [], mark_times_ms = [] }) =>
    marks.map((label, index) => ({ label, at: mark_times_ms[index] ?? t_ms, t_ms })),
  );
}

/** Each label once, with its times, as in "flush at 5 s and 80 s". */
export function describeMarks(marks: Mark[]): string[] {
  const inOrder = marks.toSorted((a, b) => a.at - b.at);
  return Array.from(new Set(inOrder.map(({ label }) => label)), (label) => {
    const times = [...new Set(inOrder.flatMap((mark) => (mark.label === label ? formatDuration(mark.at) : [])))];
    return times.length > 4
      ? `${label} ${times.length} times from ${times[0]} to ${times.at(-1)}`
      : `${label} at ${and.format(times)}`;
  });
}
