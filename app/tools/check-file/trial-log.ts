import type { Attribution } from './caller-tracker.ts';
import { abridged, type Step } from './timeline.ts';
import type { VirtualTime } from './virtual-time.ts';

/** `words` is lazy, because the attribution to a caller may be withdrawn after the event. */
export interface TrialEvent {
  at: number;
  /** Its sequence number, which orders the events of one millisecond. */
  order: number;
  words(): string;
}

/** The log of what has happened in one trial. */
export class TrialLog {
  readonly events: TrialEvent[] = [];
  /** The sequence number of the next event. */
  nextOrder = 0;
  #start: number;

  /** `keyPrefix` keeps the keys of trials apart, in case a module outlives them. `plain` keeps it out of what people read. */
  constructor(
    private readonly time: VirtualTime,
    readonly keyPrefix: string,
  ) {
    this.#start = time.now();
  }

  now(): number {
    return this.time.now() - this.#start;
  }

  /** Forgets all earlier events, and restarts the clock at 0. */
  restart(): void {
    this.#start = this.time.now();
    this.events.length = 0;
  }

  note(words: string): TrialEvent {
    return this.#add(() => words);
  }

  /** Records an action of the cache. It is attributed to the current caller if that is known, and otherwise to `instanceName`. */
  action(
    instanceName: string,
    verb: string | (() => string),
    cause: Attribution = this.time.callers.current,
  ): TrialEvent {
    return this.#add(() => `${cause.caller?.name ?? instanceName} ${typeof verb === 'string' ? verb : verb()}`);
  }

  /** All steps up to the event that shows the failure. */
  steps(last?: TrialEvent): Step[] {
    const told = this.events.slice(0, last ? this.events.indexOf(last) + 1 : undefined);
    return abridged(told.map(({ at, words }) => ({ at_ms: at, what: this.withoutKeyPrefix(words()) })));
  }

  withoutKeyPrefix(text: string): string {
    return text.replaceAll(this.keyPrefix, '');
  }

  #add(words: () => string): TrialEvent {
    const event = { at: this.now(), order: this.nextOrder++, words };
    this.events.push(event);
    return event;
  }
}
