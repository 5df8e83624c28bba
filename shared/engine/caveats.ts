import { formatDuration } from '../stats/duration.ts';
import { plural } from '../stats/format.ts';
import type { Experiment } from './experiment.ts';

/** What a reader must know before trusting a variant's figures, or undefined if there is nothing. */
export function caveatOf({ collapse, stop, cutOff, recorder }: Experiment): string | undefined {
  const time = (ms: number) => formatDuration(Math.round(ms));
  const collapsed = collapse && `The system collapsed at ${time(collapse.at)}: ${collapse.how}.`;
  const stopped =
    stop &&
    `The run was stopped early at ${time(stop.at)}, because ${stop.reason}. ` +
      `The requests that were waiting then count as failed, and so do the ${plural(recorder.tally.unplayed, 'request')} not yet sent, although some might have succeeded. ` +
      'All other figures cover only the time before the stop.';
  const cut =
    !stop &&
    cutOff > (collapse ? recorder.tally.endings.failed / 2 : 0) &&
    `${plural(cutOff, 'request')} ${cutOff === 1 ? 'was' : 'were'} still waiting when the run ended. Requests like that count as failed, although they had not timed out.`;
  const tooShort = recorder.recovery?.caveat ?? recorder.recoveryAfterChange?.caveat;
  return [collapsed, stopped, cut, tooShort].filter(Boolean).join(' ') || undefined;
}
