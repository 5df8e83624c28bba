import type { Choices } from './choices.ts';
import type { FixName } from './fixes.ts';
import { lanesOf } from './lanes.ts';
import type { ModuleUnderTest } from './module-under-test.ts';
import type { FailureTimeline } from './timeline.ts';
import { BadAnswer, CheckTrial, Violation } from './trial.ts';

/** Time for whatever a trial left running to end, or to fail. */
const WIND_DOWN_MS = 500;

export interface Failure extends FailureTimeline {
  problem: string;
  /** Only if it is not the check's usual one. */
  fix: FixName | undefined;
}

type Scene = (trial: CheckTrial) => Promise<void>;

/** Plays one trial. Whatever the check, an error that nothing catches fails it: Node would end the process. */
export async function play(subject: ModuleUnderTest, choices: Choices, scene: Scene, afresh = subject.keepsState) {
  const { time, redis } = subject;
  const copies = afresh ? await subject.importAfresh() : subject.copies;
  const trial = new CheckTrial({ ...subject, copies }, choices);
  const { log } = trial;
  let failure: Failure | undefined;
  const fail = (violation: Violation, fix = trial.fix ?? (violation instanceof BadAnswer ? 'answer' : undefined)) => {
    const { message, shownBy } = violation;
    failure ??= { problem: log.withoutKeyPrefix(message), fix, steps: log.steps(shownBy), lanes: lanesOf(trial) };
  };
  const crash = (problem: string) => (error: unknown) => {
    // A client's timeouts go on firing here, where a real process would be gone.
    if (trial.instanceOf(time.callers.copy)?.isDead) return;
    const shownBy = log.note(`nothing catches ${trial.describeError(error)}`);
    // A client with no listener for its errors can crash in either way.
    const isOutage = trial.network.health === 'down' || trial.network.health === 'silent';
    fail(new Violation(`${problem}, which ends a Node process.`, shownBy), isOutage ? 'outage' : 'catch');
  };
  subject.listeners = {
    unhandled: crash('A promise is rejected with no handler'),
    uncaught: crash('An exception is thrown where nothing catches it'),
    printed: (text) => log.action(trial.instanceOf(time.callers.copy)?.name ?? 'the cache', `prints: ${text}`),
  };

  redis?.attach(trial);
  try {
    await time.run(async () => {
      await scene(trial).catch((error) => (error instanceof Violation ? fail(error) : Promise.reject(error)));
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
export async function playAndConfirm(
  subject: ModuleUnderTest,
  choices: Choices,
  scene: Scene,
  afresh = subject.keepsState,
) {
  const failure = await play(subject, choices, scene, afresh);
  if (!failure || afresh) return failure;
  const confirmed = await play(subject, choices, scene, true);
  subject.keepsState = !confirmed;
  return confirmed;
}
