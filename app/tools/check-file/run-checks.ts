import { CannotTell, type Check } from './checks/check.ts';
import { type CheckName, checks } from './checks/index.ts';
import { Choices } from './choices.ts';
import { detectFeatures } from './detect-features.ts';
import type { RedisHost } from './environment.ts';
import { type Copy, MOST_INSTANCES, type ModuleUnderTest } from './module-under-test.ts';
import { search } from './search.ts';
import type { CheckResult, Message } from './supervise.ts';
import { describeValue, type Locate, placeOf, UncheckableError } from './uncheckable-error.ts';
import type { VirtualTime } from './virtual-time.ts';

/** A thread or a worker that exists to check one module. */
export interface CheckHost {
  time: VirtualTime;
  redis?: RedisHost;
  locate: Locate;
  /** Imports the module afresh. It throws an UncheckableError if it can say more than the error itself does. */
  importCopy(copy: number): Promise<{ default?: unknown }>;
  listen(event: 'unhandled' | 'uncaught', listener: (error: unknown) => void): void;
  post(message: Message): void;
}

/** Runs the checks, and posts what it finds. It leaves the host's globals changed. */
export async function runChecks(
  host: CheckHost,
  seed: number,
  names = Object.keys(checks) as CheckName[],
): Promise<void> {
  try {
    const subject = await importSubject(host, seed);
    host.post({ checking: 'a single caller' });
    Object.assign(subject, await detectFeatures(subject, seed));
    const failed = new Set<string>();
    for (const name of names) {
      host.post({ checking: name });
      const check: Check = checks[name];
      const { expects, fix, hint, isAdvice = false } = check;
      const reason = whySkipped(subject, check, failed);
      const found = reason ? skipped(reason) : await searchOrSkip(subject, check, seed);
      if ('failure' in found) failed.add(name);
      host.post({ result: { name, expects, fix, hint, isAdvice, client: host.redis?.client, ...found } });
    }
  } catch (error) {
    if (!(error instanceof UncheckableError)) throw error;
    host.post({ fault: plain(error) });
  }
}

function whySkipped(
  { lacks }: ModuleUnderTest,
  { needs = [], presumes = [] }: Check,
  failed: Set<string>,
): string | undefined {
  const earlier = presumes.find((name) => failed.has(name));
  return needs.map((feature) => lacks[feature]).find(Boolean) ?? (earlier && `${earlier} must pass first`);
}

const skipped = (reason: string): Pick<CheckResult, 'tries' | 'skipped'> => ({ tries: 0, skipped: reason });

function searchOrSkip(subject: ModuleUnderTest, check: Check, seed: number) {
  return search(subject, check, seed).catch((error) => {
    if (error instanceof CannotTell) return skipped(error.message);
    throw error;
  });
}

/** A message to another thread keeps none of an error's own fields. */
const plain = ({ message, place }: UncheckableError) => ({ message, place });

async function importSubject(
  { time, redis, locate, importCopy, listen, post }: CheckHost,
  seed: number,
): Promise<ModuleUnderTest> {
  const asUncheckable = (error: unknown) =>
    error instanceof UncheckableError
      ? error
      : new UncheckableError(`Importing it threw ${describeValue(error)}`, placeOf(error, locate));
  const giveUp = (error: unknown) => post({ fault: plain(asUncheckable(error)) });

  let imports = 0;
  async function importAfresh(): Promise<Copy[]> {
    subject.listeners = outsideTrials;
    const copies = [];
    while (copies.length < MOST_INSTANCES) {
      const copy = {};
      time.callers.begin(copy);
      const exported = await time
        .importing(() => importCopy(imports++))
        .catch((error) => Promise.reject(asUncheckable(error)));
      // The second is what TypeScript makes of a default export when it compiles to CommonJS.
      const make = [exported.default, Object(exported.default).default].find((found) => typeof found === 'function');
      if (!make)
        throw new UncheckableError(
          'The module must export a function, as its default export or as module.exports, with this shape: ({ load, store, ttlMs }) => ({ get(key) { … } }). To check a helper without changing it, write a short adapter of that shape, as docs/your-code.md shows.',
        );
      copies.push(Object.assign(copy, { make }));
    }
    return copies;
  }

  let dropTimers = () => {};
  async function renewCopies(): Promise<void> {
    dropTimers();
    subject.copies = await importAfresh();
    dropTimers = time.keepTimers();
  }

  const outsideTrials = { unhandled: giveUp, uncaught: giveUp, printed() {} };
  const traits = { lacks: {}, slowestLoadMs: 0 };
  const subject: ModuleUnderTest = {
    ...traits,
    copies: [],
    importAfresh,
    renewCopies,
    keepsState: false,
    time,
    redis,
    locate,
    listeners: outsideTrials,
  };
  for (const event of ['unhandled', 'uncaught'] as const) listen(event, (error) => subject.listeners[event](error));
  for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
    console[level] = (...values: unknown[]) =>
      subject.listeners.printed(
        // Libraries print whole stack traces.
        values
          .map((value) => (typeof value === 'string' ? value.replace(/\n +at .*/g, '') : describeValue(value)))
          .join(' '),
      );
  }
  Math.random = Choices.seeded(seed, 0).random();
  subject.copies = await importAfresh();
  // These timers are kept for good, since the libraries' own timers are among them.
  time.keepTimers();
  return subject;
}
