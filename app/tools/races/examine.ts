import { CannotTell, type Check } from './checks/check.ts';
import { type CheckName, checks } from './checks/index.ts';
import { begin } from './checks/scenes.ts';
import { Choices } from './choices.ts';
import { describeValue, Fault, type Locate, placeOf } from './fault.ts';
import { play, search } from './search.ts';
import { type MakeCache, MOST_INSTANCES, type Subject } from './subject.ts';
import type { CheckResult, Message } from './supervise.ts';
import type { VirtualTime } from './virtual-time.ts';

/** A thread or a worker that exists to check one module. */
export interface Host {
  time: VirtualTime;
  locate: Locate;
  /** Imports the module afresh. It throws a Fault if it can say more than the error itself does. */
  importCopy(copy: number): Promise<{ default?: unknown }>;
  listen(event: 'unhandled' | 'uncaught', listener: (error: unknown) => void): void;
  post(message: Message): void;
}

const WHY_SKIPPED = { store: 'it does not use the store', invalidate: 'it has no invalidate(key)' };

/** Runs every check, and posts what it finds. It leaves the host's globals changed. */
export async function examine(host: Host, seed: number): Promise<void> {
  try {
    const subject = await importSubject(host, seed);
    host.post({ checking: 'a single caller' });
    const has = await tryOneCaller(subject, seed);
    for (const [name, check] of Object.entries(checks) as [CheckName, Check][]) {
      host.post({ checking: name });
      const { expects, hint, isAdvice = false, needs } = check;
      const found = needs && !has[needs] ? skipped(WHY_SKIPPED[needs]) : await searchOrSkip(subject, check, seed);
      host.post({ result: { name, expects, hint, isAdvice, ...found } });
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    host.post({ fault: { message: error.message, place: error.place } });
  }
}

const skipped = (reason: string): Pick<CheckResult, 'tries' | 'skipped'> => ({ tries: 0, skipped: reason });

function searchOrSkip(subject: Subject, check: Check, seed: number) {
  return search(subject, check, seed).catch((error) => {
    if (error instanceof CannotTell) return skipped(error.message);
    throw error;
  });
}

async function importSubject({ time, locate, importCopy, listen, post }: Host, seed: number): Promise<Subject> {
  const faultOf = (error: unknown) => ({
    message: `Importing it threw ${describeValue(error)}`,
    place: placeOf(error, locate),
  });
  const giveUp = (error: unknown) => post({ fault: faultOf(error) });
  const subject: Subject = {
    copies: [],
    time,
    locate,
    listeners: { unhandled: giveUp, uncaught: giveUp, printed() {} },
  };
  for (const event of ['unhandled', 'uncaught'] as const) listen(event, (error) => subject.listeners[event](error));
  for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
    console[level] = (...values: unknown[]) =>
      subject.listeners.printed(
        values.map((value) => (typeof value === 'string' ? value : describeValue(value))).join(' '),
      );
  }
  Math.random = Choices.seeded(seed, 0).random();

  for (let copy = 0; copy < MOST_INSTANCES; copy++) {
    const exported = await importCopy(copy).catch((error) => {
      throw error instanceof Fault ? error : new Fault(faultOf(error).message, faultOf(error).place);
    });
    if (typeof exported.default !== 'function')
      throw new Fault(
        'It needs a function as its default export: export default function ({ load, store, ttlMs }) { … }',
      );
    subject.copies.push(exported.default as MakeCache);
  }
  return subject;
}

/** A cache that cannot answer one caller would fail every check, for one cause. This also shows what it uses. */
async function tryOneCaller(subject: Subject, seed: number) {
  const has = { store: false, invalidate: false };
  const failure = await play(subject, Choices.seeded(seed, 0), async (trial) => {
    const caller = trial.ask(await begin(trial));
    await trial.answers([caller], { mayFail: true });
    const { error } = caller;
    if (error) throw new Fault(`get(key) threw ${describeValue(error.thrown)}`, placeOf(error.thrown, subject.locate));
    has.store = trial.store.calls > 0;
    has.invalidate = typeof caller.instance.cache.invalidate === 'function';
  });
  if (!failure) return has;
  const story = failure.steps.map(({ what }) => what).join('; ');
  throw new Fault(`It goes wrong with a single caller. ${failure.problem} What happened: ${story}.`);
}
