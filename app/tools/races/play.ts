import type { Choices } from './choices.ts';
import { lanesOf } from './lanes.ts';
import type { Subject } from './subject.ts';
import type { Timeline } from './timeline.ts';
import { Breach, Trial } from './trial.ts';

/** For what a trial leaves running to end, or to fail. */
const WIND_DOWN_MS = 500;

export interface Failure extends Timeline {
  problem: string;
}

type Scene = (trial: Trial) => Promise<void>;

/** Plays one trial. Whatever the check, an error that nothing catches fails it: Node would end the process. */
export async function play(subject: Subject, choices: Choices, scene: Scene, afresh = subject.keepsState) {
  const copies = afresh ? await subject.importAfresh() : subject.copies;
  const trial = new Trial({ ...subject, copies }, choices);
  const { story } = trial;
  let failure: Failure | undefined;
  const fail = ({ message, shownBy }: Breach) => {
    failure ??= { problem: story.plain(message), steps: story.steps(shownBy), lanes: lanesOf(trial) };
  };
  const crash = (problem: string) => (error: unknown) => {
    const shownBy = story.note(`nothing catches ${trial.describeError(error)}`);
    fail(new Breach(`${problem}, which ends a Node process.`, shownBy));
  };
  subject.listeners = {
    unhandled: crash('A promise is rejected with no handler'),
    uncaught: crash('A callback throws'),
    printed: (text) => story.deed('the cache', `prints: ${text}`),
  };
  Math.random = choices.random();

  await subject.time.run(async () => {
    await scene(trial).catch((error) => (error instanceof Breach ? fail(error) : Promise.reject(error)));
    trial.origin.close();
    await trial.pause(WIND_DOWN_MS);
  }, subject.listeners.uncaught);
  return failure as Failure | undefined;
}

/**
 * Trials share one import of the module, since importing can be slow. So a failure counts only if a fresh import has
 * it too: it could come from what an earlier trial left in a variable.
 */
export async function playAndConfirm(subject: Subject, choices: Choices, scene: Scene): Promise<Failure | undefined> {
  const failure = await play(subject, choices, scene);
  if (!failure || subject.keepsState) return failure;
  const confirmed = await play(subject, choices, scene, true);
  subject.keepsState = !confirmed;
  return confirmed;
}
