import type { Check } from './checks/check.ts';
import { Choices } from './choices.ts';
import { lanesOf } from './lanes.ts';
import type { Subject } from './subject.ts';
import type { Timeline } from './timeline.ts';
import { Breach, Trial } from './trial.ts';

// Both limits count timers and not seconds, so that a slow machine gives the same result.
const STEPS_TO_SEARCH = 60_000;
const STEPS_TO_SHRINK = 10_000;
/** However much work they take: enough for every option of a check's first choice. */
const FEWEST_TRIES = 8;
/** For what a trial leaves running to end, or to fail. */
const WIND_DOWN_MS = 500;

export interface Failure extends Timeline {
  problem: string;
}

/** Plays one trial. Whatever the check, an error that nothing catches fails it: Node would end the process. */
export async function play(subject: Subject, choices: Choices, scenario: Check['play']): Promise<Failure | undefined> {
  const trial = new Trial(subject, choices);
  const { story } = trial;
  let failure: Failure | undefined;
  const fail = ({ message, shownBy }: Breach) => {
    failure ??= { problem: story.plain(message), steps: story.steps(shownBy), lanes: lanesOf(trial) };
  };
  const crash = (problem: string) => (error: unknown) =>
    fail(
      new Breach(`${problem}, which ends a Node process.`, story.note(`nothing catches ${trial.describeError(error)}`)),
    );
  subject.listeners = {
    unhandled: crash('A promise is rejected with no handler'),
    uncaught: crash('A callback throws'),
    printed: (text) => story.deed('the cache', `prints: ${text}`),
  };
  Math.random = choices.random();

  await subject.time.run(async () => {
    await scenario(trial).catch((error) => (error instanceof Breach ? fail(error) : Promise.reject(error)));
    trial.origin.close();
    await trial.pause(WIND_DOWN_MS);
  }, subject.listeners.uncaught);
  return failure;
}

/** Tries seeded interleavings until one fails, and then makes that one as plain as it can. */
export async function search(subject: Subject, check: Check, seed: number) {
  const lastStep = subject.time.steps + STEPS_TO_SEARCH;
  let tries = 0;
  while (tries < check.tries && (tries < FEWEST_TRIES || subject.time.steps < lastStep)) {
    const choices = Choices.seeded(seed, tries++);
    const failure = await play(subject, choices, check.play);
    if (failure) return { tries, failure: await shrink(subject, check, choices, failure) };
  }
  return { tries };
}

async function shrink(subject: Subject, check: Check, choices: Choices, failure: Failure): Promise<Failure> {
  const lastStep = subject.time.steps + STEPS_TO_SHRINK;
  let smallest = failure;
  let candidates = choices.plainer();
  for (let next = candidates.next(); !next.done && subject.time.steps < lastStep; next = candidates.next()) {
    const found = await play(subject, next.value, check.play);
    if (!found) continue;
    if (found.steps.length <= smallest.steps.length) smallest = found;
    candidates = next.value.plainer();
  }
  return smallest;
}
