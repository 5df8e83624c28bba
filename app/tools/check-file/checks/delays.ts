import type { CheckTrial, Instance } from '../trial.ts';

/** Delays one of the first instance's calls of this kind, after letting `passed` of them through. */
export function delayCall(
  { network, instances, time }: CheckTrial,
  kind: 'call' | 'write',
  passed: number,
  ms: () => number,
): void {
  let toPass = passed;
  network.arrivalMs = (isWrite) => {
    const counts = time.callers.copy === instances[0]?.copy && (isWrite || kind === 'call');
    return counts && toPass-- === 0 ? ms() : 0;
  };
}

/** Which of a caller's first answers is slow to come, counted from 0, and how long it takes. */
export interface LateAnswer {
  call: number;
  ms: number;
}

/** Long enough for another caller to load, store and leave. */
export const VERY_LATE_MS = 300;

export const anyLateAnswer = ({ choices }: CheckTrial): LateAnswer => ({
  call: choices.pick('late call', [0, 1, 2]),
  ms: choices.pick('late by', [VERY_LATE_MS, 100, 104, 110, 155, 210]),
});

/** For the caller of this name, or for this instance. */
export function delayAnswerTo({ network, time }: CheckTrial, whom: string | Instance, { call, ms }: LateAnswer): void {
  const usual = network.answerMs;
  let toPass = call;
  const isTheirs = () =>
    typeof whom === 'string' ? time.callers.current.caller?.name === whom : time.callers.copy === whom.copy;
  network.answerMs = (each) => (isTheirs() && toPass-- === 0 ? ms : usual(each));
}
