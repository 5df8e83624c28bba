import type { Choices } from './choices.ts';
import type { Environment } from './environment.ts';
import type { FixName } from './fixes.ts';
import { type Change, Keyspace } from './keyspace.ts';
import { type Copy, type ModuleUnderTest, TTL_MS, type UserCache } from './module-under-test.ts';
import { Network } from './network.ts';
import { OriginError, type RecordedLoad, RecordingOrigin } from './origin.ts';
import { StoreError, storeClient } from './store.ts';
import { type TrialEvent, TrialLog } from './trial-log.ts';
import { describePlace, describeValue, placeOf, UncheckableError } from './uncheckable-error.ts';

/** A caller that waits longer counts as waiting for ever. */
const PATIENCE_MS = 120_000;
const ANSWER_DELAYS_MS = [1, 2, 3, 5];
/** Enough for a client to connect, which a service does before its first request. */
const CONNECTING_MS = 20;

/** The cache violated its check. The timeline ends at `shownBy`, or else at the latest event. */
export class Violation extends Error {
  constructor(
    message: string,
    readonly shownBy?: TrialEvent,
  ) {
    super(message);
  }
}

/** A caller got no answer, or one that it should not have. That says nothing yet of the check's own subject. */
export class BadAnswer extends Violation {}

/** A change to a shared key. */
export interface Write {
  key: string;
  change: Change;
  /** The instance whose call made it, or found the key expired. */
  instanceName: string | undefined;
  at: number;
  /** The sequence number of the event that reports it. */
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
  asked: TrialEvent;
  answer: Promise<void>;
  ended?: TrialEvent;
  value?: unknown;
  /** The load that its value came from. */
  source?: RecordedLoad;
  error?: { thrown: unknown };
}

let trialsSoFar = 0;

/** One run of one check: a fresh origin, store and cache, and the callers that a check sends. */
export class CheckTrial implements Environment {
  readonly log: TrialLog;
  readonly origin: RecordingOrigin;
  readonly keyspace: Keyspace;
  readonly network: Network;
  readonly instances: Instance[] = [];
  readonly callers: Caller[] = [];
  readonly writes: Write[] = [];
  /** The fix for any violation from this point of the scene on, including a bad answer. */
  fix: FixName | undefined;
  #lastAskedInStep = -1;
  readonly #usualAnswerMs = (call: number) => this.choices.pick(`store call ${call % 32}`, ANSWER_DELAYS_MS);

  constructor(
    readonly subject: ModuleUnderTest,
    readonly choices: Choices,
  ) {
    this.log = new TrialLog(subject.time, `trial${++trialsSoFar}/`);
    this.origin = new RecordingOrigin(subject.time, this.log);
    this.keyspace = new Keyspace(() => subject.time.now());
    this.network = new Network(this.#usualAnswerMs);
    this.keyspace.listeners.add((key, change) => {
      const instanceName = this.instanceOf(subject.time.callers.copy)?.name;
      this.writes.push({ key, change, instanceName, at: this.log.now(), order: this.log.nextOrder });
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
    return this.log.keyPrefix + name;
  }

  pause(ms: number): Promise<void> {
    return this.subject.time.sleep(ms);
  }

  async start(instances: number): Promise<void> {
    for (const [at, copy] of this.subject.copies.slice(0, instances).entries())
      await this.#instantiate(copy, instances > 1 ? `instance ${at + 1}` : 'the cache');
    await this.pause(CONNECTING_MS);
    this.log.restart();
    this.writes.length = 0;
  }

  ask(key: string, instance = this.instances[0] as Instance): Caller {
    const { log, subject, callers } = this;
    const name = String.fromCharCode('A'.charCodeAt(0) + (callers.length % 26));
    const asked = log.note(`${name} asks ${this.instances.length > 1 ? `${instance.name} ` : ''}for ${key}`);
    const caller = { name, key, instance, asked } as Caller;
    const end = (words: string, result: Partial<Caller>) => {
      subject.time.callers.withdraw(caller);
      Object.assign(caller, result, { ended: log.note(`${name} ${words}`) });
    };
    subject.time.callers.begin(instance.copy, caller);
    caller.answer = new Promise((resolve) => resolve(instance.cache.get(key))).then(
      (value) => {
        const source = this.origin.loadsOf(key).findLast((load) => gave(load, value));
        end(`gets ${describeValue(value)}`, { value, source });
      },
      (thrown) => end(`gets ${this.describeError(thrown)}`, { error: { thrown } }),
    );
    // The promise callbacks of callers that came together cannot be told apart.
    if (this.#lastAskedInStep === subject.time.steps) subject.time.callers.loseTrack();
    this.#lastAskedInStep = subject.time.steps;
    callers.push(caller);
    return caller;
  }

  /** Waits for the callers. Each must get a value that was loaded for its key, or, if one is due, an error. */
  async answers(callers: Caller[], { mayFail = false } = {}): Promise<void> {
    await this.inTime(Promise.all(callers.map(({ answer }) => answer)));
    for (const { name, key, ended, error, value, source } of callers) {
      if (!ended)
        throw new BadAnswer(`${name} has no answer after two minutes.`, this.log.note(`${name} is still waiting`));
      if (error && !mayFail) throw new BadAnswer(`${name} gets an error, although the origin works.`, ended);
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

  /** Runs `scene` without recording its events, unless it throws. */
  async unrecorded(scene: () => Promise<void>): Promise<void> {
    const [events, callers] = [this.log.events.length, this.callers.length];
    await scene();
    this.log.events.length = events;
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
    this.time.callers.begin(copy);
    const making = (async () => {
      instance.cache = await copy.make.call(undefined, parts);
    })().catch((error) => {
      throw new UncheckableError(
        `The default export threw ${describeValue(error)}`,
        placeOf(error, this.subject.locate),
      );
    });
    if (!(await this.inTime(making)))
      throw new UncheckableError('The default export returned a promise that never settles.');
    if (typeof instance.cache?.get !== 'function')
      throw new UncheckableError('The default export must return an object with a get(key) function.');
  }
}

function gave(load: RecordedLoad, value: unknown): boolean {
  return load.endedAt !== undefined && !load.fails && Object.is(load.value, value);
}
