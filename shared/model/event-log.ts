import type { Recorder } from '../engine/recorder.ts';
import type { RequestStatus } from '../engine/tally.ts';
import type { Shortcut } from '../library/cache/reader.ts';
import { ReadCounts, readMetrics } from './read-counts.ts';

/** What one thread or process saw, at the time on its own clock. */
export type LoggedEvent = { who: number; at: number } & (
  | { type: 'admitted' | 'finished' }
  | { type: 'ended'; ending: RequestStatus; shortcut?: Shortcut }
  | { type: 'mark'; label: string }
);

/** Gathers the events of several threads or processes, which arrive in any order, for one recorder. */
export class EventLog {
  readonly #events: LoggedEvent[] = [];
  readonly #open: { callers: number; computations: number }[];
  #openCallers: number;
  #onComplete = () => {};
  /** Resolves when every caller has ended. */
  readonly complete = new Promise<void>((resolve) => {
    this.#onComplete = resolve;
  });

  constructor(participants: number, callersEach: number) {
    this.#open = Array.from({ length: participants }, () => ({ callers: callersEach, computations: 0 }));
    this.#openCallers = participants * callersEach;
  }

  add(event: LoggedEvent): void {
    const open = this.#open[event.who];
    // A message can still arrive after its sender has been given up.
    if (!open || open.callers === 0) return;
    this.#events.push(event);
    if (event.type === 'admitted') open.computations++;
    if (event.type === 'finished') open.computations--;
    if (event.type !== 'ended') return;
    open.callers--;
    if (--this.#openCallers === 0) this.#onComplete();
  }

  /** Ends whatever a participant still had open: it was killed, or the run has stopped waiting for it. */
  giveUp(who: number, at: number): void {
    const { callers = 0, computations = 0 } = this.#open[who] ?? {};
    for (let left = computations; left > 0; left--) this.add({ type: 'finished', who, at });
    for (let left = callers; left > 0; left--) this.add({ type: 'ended', who, at, ending: 'failed' });
  }

  /** Ends everything that is open at `stoppedAt`, and feeds the events to the recorder in time order, counted from `releasedAt`. */
  replay(recorder: Recorder, releasedAt: number, stoppedAt: number) {
    for (const who of this.#open.keys()) this.giveUp(who, stoppedAt);
    const counts = new ReadCounts();
    for (const event of this.#events) if (event.type === 'ended') recorder.arrived(0);
    for (const event of this.#events.toSorted((a, b) => a.at - b.at)) {
      const time = Math.max(0, event.at - releasedAt);
      if (event.type === 'admitted') recorder.originAdmitted(time);
      if (event.type === 'finished') recorder.originFinished(time);
      if (event.type === 'mark') recorder.mark(time, event.label);
      if (event.type !== 'ended') continue;
      recorder.ended(time, event.ending, 0);
      if (event.shortcut) counts.onShortcut(event.shortcut);
    }
    return readMetrics([counts], recorder.tally.requests);
  }
}
