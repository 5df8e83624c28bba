import { isPending, type MaybePromise } from '../stores/store.ts';

/**
 * Lets any number of callers share calls of `ask`, one call at a time. Unlike single-flight, it gives each caller the
 * answer to a call that was made after that caller came. `ask` must not fail.
 */
export function batched<T>(ask: () => MaybePromise<T>): () => MaybePromise<T> {
  let running: Promise<T> | undefined;
  let following: Promise<T> | undefined;

  return function call(): MaybePromise<T> {
    if (running) {
      following ??= running.then(() => {
        following = undefined;
        return call();
      });
      return following;
    }
    const answer = ask();
    if (!isPending(answer)) return answer;
    running = Promise.resolve(answer).finally(() => {
      running = undefined;
    });
    return running;
  };
}
