import { formatMs, plural } from '../stats/format.ts';
import type { Experiment } from './experiment.ts';

/** What a reader must know before trusting a variant's figures, or undefined if there is nothing. */
export function caveatOf({ collapse, stop, recorder }: Experiment): string | undefined {
  const collapsed =
    collapse &&
    `Collapsed at ${formatMs(Math.round(collapse.at))}: from then on the origin was further behind than any caller ` +
      `waits, and it ended ${formatMs(Math.round(collapse.behindMs))} behind.`;
  const stopped =
    stop &&
    `${collapse ? 'Stopped' : 'Collapsed, and stopped'} at ${formatMs(Math.round(stop.at))}, when ${stop.reason}. ` +
      `Counted as failed: whoever was waiting, and ${plural(recorder.tally.unplayed, 'request')} still to come. ` +
      'Some might have succeeded. Other figures cover only the time until then.';
  return [collapsed, stopped, recorder.recovery?.caveat].filter(Boolean).join(' ') || undefined;
}
