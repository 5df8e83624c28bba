import type { Instance, Trial } from '../trial.ts';

/** After so many of the first instance's calls of this kind, the next is slow to arrive. */
export function delayCall(
  { network, instances, time }: Trial,
  kind: 'call' | 'write',
  passed: number,
  ms: () => number,
): void {
  let toPass = passed;
  network.arrivalMs = (isWrite) => {
    const counts = time.causes.copy === instances[0]?.copy && (isWrite || kind === 'call');
    return counts && toPass-- === 0 ? ms() : 0;
  };
}

/** One of the first answers for the caller of this name, or for this instance, is slow to come. */
export function delayAnswerTo({ network, choices, time }: Trial, whom: string | Instance): void {
  const usual = network.answerMs;
  let toPass = choices.pick('late call', [0, 1, 2]);
  const lateMs = choices.pick('late by', [300, 100, 104, 110, 155, 210]);
  const isTheirs = () =>
    typeof whom === 'string' ? time.causes.current.caller?.name === whom : time.causes.copy === whom.copy;
  network.answerMs = (call) => (isTheirs() && toPass-- === 0 ? lateMs : usual(call));
}
