import type { Choices } from './choices.ts';
import type { FixName } from './fixes.ts';
import { lanesOf } from './lanes.ts';
import type { Subject } from './subject.ts';
import type { Timeline } from './timeline.ts';
import { BadAnswer, Breach, Trial } from './trial.ts';

/** For what a trial leaves running to end, or to fail. */
const WIND_DOWN_MS = 500;

export interface Failure extends Timeline {
  problem: string;
  /** Only if it is not the check's usual one. */
  fix: FixName | undefined;
}

type Scene = (trial: Trial) => Promise<void>;

/** Plays one trial. Whatever the check, an error that nothing catches fails it: Node would end the process. */
export async function play(subject: Subject, choices: Choices, scene: Scene, afresh = subject.keepsState) {
  const { time, redis } = subject;
  const copies = afresh ? await subject.importAfresh() : subject.copies;
  const trial = new Trial({ ...subject, copies }, choices);
  const { story } = trial;
  let failure: Failure | undefined;
  const fail = (breach: Breach, fix = trial.fix ?? (breach instanceof BadAnswer ? 'answer' : undefined)) => {
    const { message, shownBy } = breach;
    failure ??= { problem: story.plain(message), fix, steps: story.steps(shownBy), lanes: lanesOf(trial) };
  };
  const crash = (problem: string) => (error: unknown) => {
    // A client's timeouts go on firing here, where a real process would be gone.
    if (trial.instanceOf(time.causes.copy)?.isDead) return;
    const shownBy = story.note(`nothing catches ${trial.describeError(error)}`);
    // A client with no listener for its errors can crash in either way.
    const isOutage = trial.network.health === 'down' || trial.network.health === 'silent';
    fail(new Breach(`${problem}, which ends a Node process.`, shownBy), isOutage ? 'outage' : 'catch');
  };
  subject.listeners = {
    unhandled: crash('A promise is rejected with no handler'),
    uncaught: crash('An exception is thrown where nothing catches it'),
    printed: (text) => story.deed(trial.instanceOf(time.causes.copy)?.name ?? 'the cache', `prints: ${text}`),
  };

  redis?.attach(trial);
  try {
    await time.run(async () => {
      await scene(trial).catch((error) => (error instanceof Breach ? fail(error) : Promise.reject(error)));
      trial.origin.close();
      await trial.pause(WIND_DOWN_MS);
      // A client that polls is best stopped between two commands.
      for (let left = WIND_DOWN_MS; redis?.isBusy && left > 0; left--) await trial.pause(1);
    }, subject.listeners.uncaught);
  } finally {
    if (redis?.detach() === false && !afresh) await subject.renewCopies();
  }
  return failure as Failure | undefined;
}

/**
 * Trials share one import of the module, since importing can be slow. So a failure counts only if a fresh import has
 * it too: it could come from what an earlier trial left in a variable.
 */
export async function playAndConfirm(subject: Subject, choices: Choices, scene: Scene, afresh = subject.keepsState) {
  const failure = await play(subject, choices, scene, afresh);
  if (!failure || afresh) return failure;
  const confirmed = await play(subject, choices, scene, true);
  subject.keepsState = !confirmed;
  return confirmed;
}
