import { formatMs, plural } from '../stats/format.ts';
import type { Experiment } from './experiment.ts';

/** What a reader must know before trusting a variant's figures, or undefined if there is nothing. */
export function caveatOf({ collapse, stop, cutOff, recorder }: Experiment): string | undefined {
  const time = (ms: number) => formatMs(Math.round(ms));
  const collapsed = collapse && `Collapsed at ${time(collapse.at)}: ${collapse.how}.`;
  const stopped =
    stop &&
    `Stopped at ${time(stop.at)}, when ${stop.reason}. ` +
      `Counted as failed: whoever was waiting, and ${plural(recorder.tally.unplayed, 'request')} still to come. ` +
      'Some might have succeeded. Other figures cover only the time until then.';
  const cut =
    !stop &&
    cutOff > (collapse ? recorder.tally.endings.failed / 2 : 0) &&
    `${plural(cutOff, 'request')} ${cutOff === 1 ? 'was' : 'were'} still waiting when the run ended. Such requests count as failed, though they had not timed out.`;
  const tooShort = recorder.recovery?.caveat ?? recorder.recoveryAfterChange?.caveat;
  return [collapsed, stopped, cut, tooShort].filter(Boolean).join(' ') || undefined;
}
