import type { Choices } from './choices.ts';
import type { Environment } from './environment.ts';
import { describePlace, describeValue, Fault, placeOf } from './fault.ts';
import type { FixName } from './fixes.ts';
import { type Change, Keyspace } from './keyspace.ts';
import { Network } from './network.ts';
import { type Load, Origin, OriginError } from './origin.ts';
import { StoreError, storeClient } from './store.ts';
import { type Happening, Story } from './story.ts';
import { type Copy, type Subject, TTL_MS, type UserCache } from './subject.ts';

/** A caller that waits longer counts as waiting for ever. */
const PATIENCE_MS = 120_000;
const ANSWER_DELAYS_MS = [1, 2, 3, 5];
/** Enough for a client to connect, which a service does before its first request. */
const CONNECTING_MS = 20;

/** The cache did what its check forbids. The story ends with `shownBy`, or else where it stands. */
export class Breach extends Error {
  constructor(
    message: string,
    readonly shownBy?: Happening,
  ) {
    super(message);
  }
}

/** A caller got no answer, or one that it should not have. That says nothing yet of the check's own subject. */
export class BadAnswer extends Breach {}

/** A change to a shared key. */
export interface Write {
  key: string;
  change: Change;
  /** The instance whose call made it, or found the key expired. */
  doer: string | undefined;
  at: number;
  /** That of the happening which tells of it. */
  order: number;
}

export interface Instance {
  name: string;
  copy: Copy;
  cache: UserCache;
  /** A dead instance hears nothing more from the origin or the store. */
  isDead: boolean;
}

export interface Caller {
  name: string;
  key: string;
  instance: Instance;
  asked: Happening;
  answer: Promise<void>;
  ended?: Happening;
  value?: unknown;
  /** The load that its value came from. */
  source?: Load;
  error?: { thrown: unknown };
}

let trialsSoFar = 0;

/** One run of one check: a fresh origin, store and cache, and the callers that a check sends. */
export class Trial implements Environment {
  readonly story: Story;
  readonly origin: Origin;
  readonly keyspace: Keyspace;
  readonly network: Network;
  readonly instances: Instance[] = [];
  readonly callers: Caller[] = [];
  readonly writes: Write[] = [];
  /** What would mend any breach from this point of the scene on, a bad answer included. */
  fix: FixName | undefined;
  #lastAskedInStep = -1;
  readonly #usualAnswerMs = (call: number) => this.choices.pick(`store call ${call % 32}`, ANSWER_DELAYS_MS);

  constructor(
    readonly subject: Subject,
    readonly choices: Choices,
  ) {
    this.story = new Story(subject.time, `trial${++trialsSoFar}/`);
    this.origin = new Origin(subject.time, this.story);
    this.keyspace = new Keyspace(() => subject.time.now());
    this.network = new Network(this.#usualAnswerMs);
    this.keyspace.listeners.add((key, change) => {
      const doer = this.instanceOf(subject.time.causes.copy)?.name;
      this.writes.push({ key, change, doer, at: this.story.now(), order: this.story.nextOrder });
    });
    Math.random = choices.random();
  }

  get time() {
    return this.subject.time;
  }

  get serverName(): string {
    return this.subject.redis?.client ? 'Redis' : 'the store';
  }

  /** The delays and the random numbers start over, so that a scene can be played twice alike. */
  rewind(): void {
    Object.assign(this.network, { calls: 0, answerMs: this.#usualAnswerMs });
    Math.random = this.choices.random();
  }

  instanceOf(copy: unknown): Instance | undefined {
    return this.instances.find((instance) => instance.copy === copy);
  }

  key(name: string): string {
    return this.story.keyPrefix + name;
  }

  pause(ms: number): Promise<void> {
    return this.subject.time.sleep(ms);
  }

  async start(instances: number): Promise<void> {
    for (const [at, copy] of this.subject.copies.slice(0, instances).entries())
      await this.#instantiate(copy, instances > 1 ? `instance ${at + 1}` : 'the cache');
    await this.pause(CONNECTING_MS);
    this.story.restart();
    this.writes.length = 0;
  }

  ask(key: string, instance = this.instances[0] as Instance): Caller {
    const { story, subject, callers } = this;
    const name = String.fromCharCode('A'.charCodeAt(0) + (callers.length % 26));
    const asked = story.note(`${name} asks ${this.instances.length > 1 ? `${instance.name} ` : ''}for ${key}`);
    const caller = { name, key, instance, asked } as Caller;
    const end = (words: string, result: Partial<Caller>) => {
      subject.time.causes.withdraw(caller);
      Object.assign(caller, result, { ended: story.note(`${name} ${words}`) });
    };
    subject.time.causes.begin(instance.copy, caller);
    caller.answer = new Promise((resolve) => resolve(instance.cache.get(key))).then(
      (value) => {
        const source = this.origin.loadsOf(key).findLast((load) => gave(load, value));
        end(`gets ${describeValue(value)}`, { value, source });
      },
      (thrown) => end(`gets ${this.describeError(thrown)}`, { error: { thrown } }),
    );
    // The promise callbacks of callers that came together cannot be told apart.
    if (this.#lastAskedInStep === subject.time.steps) subject.time.causes.loseTrack();
    this.#lastAskedInStep = subject.time.steps;
    callers.push(caller);
    return caller;
  }

  /** Waits for the callers. Each must get a value that was loaded for its key, or, if one is due, an error. */
  async answers(callers: Caller[], { mayFail = false } = {}): Promise<void> {
    await this.inTime(Promise.all(callers.map(({ answer }) => answer)));
    for (const { name, key, ended, error, value, source } of callers) {
      if (!ended)
        throw new BadAnswer(`${name} has no answer after two minutes.`, this.story.note(`${name} is still waiting`));
      if (error && !mayFail) throw new BadAnswer(`${name} gets an error, although the origin is well.`, ended);
      if (error || source) continue;
      const other = this.origin.loads.find((load) => gave(load, value));
      const whose = other ? `the value of ${other.key}` : `${describeValue(value)}, which no load has returned`;
      throw new BadAnswer(`${name} asks for ${key} and gets ${whose}.`, ended);
    }
  }

  /** Whether the work settled before a caller's patience ran out. */
  async inTime(work: Promise<unknown>): Promise<boolean> {
    const isInTime = await Promise.race([work.then(() => true), this.pause(PATIENCE_MS).then(() => false)]);
    await this.pause(0);
    return isInTime;
  }

  /** Leaves out of the story what `scene` does, unless it throws. */
  async offStage(scene: () => Promise<void>): Promise<void> {
    const [happenings, callers] = [this.story.happenings.length, this.callers.length];
    await scene();
    this.story.happenings.length = happenings;
    this.callers.length = callers;
  }

  describeError(error: unknown): string {
    const place =
      error instanceof OriginError || error instanceof StoreError ? undefined : placeOf(error, this.subject.locate);
    return `${describeValue(error)}${place ? ` (${describePlace(place)})` : ''}`;
  }

  async #instantiate(copy: Copy, name: string): Promise<void> {
    const instance = { name, copy, isDead: false } as Instance;
    this.instances.push(instance);
    this.subject.redis?.start(copy);
    const whileAlive =
      <Args extends unknown[], T>(call: (...args: Args) => Promise<T>) =>
      async (...args: Args) => {
        const answer = instance.isDead ? undefined : await call(...args);
        return instance.isDead ? new Promise<never>(() => {}) : (answer as T);
      };
    const client = storeClient(name, this);
    const parts = {
      load: whileAlive((key: string) => this.origin.load(name, key)),
      store: {
        get: whileAlive(client.get),
        set: whileAlive(client.set),
        add: whileAlive(client.add),
        delete: whileAlive(client.delete),
      },
      ttlMs: TTL_MS,
    };
    this.time.causes.begin(copy);
    const making = (async () => {
      instance.cache = await copy.make.call(undefined, parts);
    })().catch((error) => {
      throw new Fault(`The default export threw ${describeValue(error)}`, placeOf(error, this.subject.locate));
    });
    if (!(await this.inTime(making))) throw new Fault('The default export gave a promise that never settles.');
    if (typeof instance.cache?.get !== 'function')
      throw new Fault('The default export must return an object with a get(key) function.');
  }
}

function gave(load: Load, value: unknown): boolean {
  return load.endedAt !== undefined && !load.fails && Object.is(load.value, value);
}
