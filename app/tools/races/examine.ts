import { CannotTell, type Check } from './checks/check.ts';
import { type CheckName, checks } from './checks/index.ts';
import { Choices } from './choices.ts';
import { describeValue, Fault, type Locate, placeOf } from './fault.ts';
import { firstLook } from './first-look.ts';
import { search } from './search.ts';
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
    const { has, slowLoadMs } = await firstLook(subject, seed);
    subject.slowLoadMs = slowLoadMs;
    for (const [name, check] of Object.entries(checks) as [CheckName, Check][]) {
      host.post({ checking: name });
      const { expects, hint, isAdvice = false, needs } = check;
      const found = needs && !has[needs] ? skipped(WHY_SKIPPED[needs]) : await searchOrSkip(subject, check, seed);
      host.post({ result: { name, expects, hint, isAdvice, ...found } });
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    host.post({ fault: plain(error) });
  }
}

const skipped = (reason: string): Pick<CheckResult, 'tries' | 'skipped'> => ({ tries: 0, skipped: reason });

function searchOrSkip(subject: Subject, check: Check, seed: number) {
  return search(subject, check, seed).catch((error) => {
    if (error instanceof CannotTell) return skipped(error.message);
    throw error;
  });
}

/** A message to another thread keeps none of an error's own fields. */
const plain = ({ message, place }: Fault) => ({ message, place });

async function importSubject({ time, locate, importCopy, listen, post }: Host, seed: number): Promise<Subject> {
  const asFault = (error: unknown) =>
    error instanceof Fault ? error : new Fault(`Importing it threw ${describeValue(error)}`, placeOf(error, locate));
  const giveUp = (error: unknown) => post({ fault: plain(asFault(error)) });

  let imports = 0;
  async function importAfresh(): Promise<MakeCache[]> {
    const copies = [];
    while (copies.length < MOST_INSTANCES) {
      const exported = await importCopy(imports++).catch((error) => Promise.reject(asFault(error)));
      // The second is what TypeScript makes of a default export when it compiles to CommonJS.
      const make = [exported.default, Object(exported.default).default].find((found) => typeof found === 'function');
      if (!make)
        throw new Fault(
          'It needs a function as its default export: export default function ({ load, store, ttlMs }) { … }',
        );
      copies.push(make);
    }
    return copies;
  }

  const listeners = { unhandled: giveUp, uncaught: giveUp, printed() {} };
  const subject: Subject = { copies: [], importAfresh, keepsState: false, slowLoadMs: 0, time, locate, listeners };
  for (const event of ['unhandled', 'uncaught'] as const) listen(event, (error) => subject.listeners[event](error));
  for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
    console[level] = (...values: unknown[]) =>
      subject.listeners.printed(
        values.map((value) => (typeof value === 'string' ? value : describeValue(value))).join(' '),
      );
  }
  Math.random = Choices.seeded(seed, 0).random();
  subject.copies = await importAfresh();
  time.keepTimers();
  return subject;
}
