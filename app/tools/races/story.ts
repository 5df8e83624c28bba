import type { Cause } from './causes.ts';
import { abridged, type Step } from './timeline.ts';
import type { VirtualTime } from './virtual-time.ts';

/** Its words are chosen when it is told: who caused it may be put in doubt after it has happened. */
export interface Happening {
  at: number;
  /** Its place among all that has happened, which tells apart those of one millisecond. */
  order: number;
  words(): string;
}

/** What has happened in one trial. */
export class Story {
  readonly happenings: Happening[] = [];
  /** The order of the next happening. */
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

  /** What went before is no part of the story, so its clock starts again. */
  restart(): void {
    this.#start = this.time.now();
    this.happenings.length = 0;
  }

  note(words: string): Happening {
    return this.#add(() => words);
  }

  /** Something that the cache did: for a caller if that is known, or else as `doer`. */
  deed(doer: string, verb: string | (() => string), cause: Cause = this.time.causes.current): Happening {
    return this.#add(() => `${cause.caller?.name ?? doer} ${typeof verb === 'string' ? verb : verb()}`);
  }

  /** Everything up to the happening that shows the failure. */
  steps(last?: Happening): Step[] {
    const told = this.happenings.slice(0, last ? this.happenings.indexOf(last) + 1 : undefined);
    return abridged(told.map(({ at, words }) => ({ at_ms: at, what: this.plain(words()) })));
  }

  plain(text: string): string {
    return text.replaceAll(this.keyPrefix, '');
  }

  #add(words: () => string): Happening {
    const happening = { at: this.now(), order: this.nextOrder++, words };
    this.happenings.push(happening);
    return happening;
  }
}
