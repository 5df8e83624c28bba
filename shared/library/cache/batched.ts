/**
 * Lets any number of callers share calls of `ask`, one call at a time. Unlike single-flight, it gives each caller the
 * answer to a call that was made after that caller came. `ask` must not fail.
 */
export function batched<T>(ask: () => Promise<T>): () => Promise<T> {
  let running: Promise<T> | undefined;
  let following: Promise<T> | undefined;

  return function call(): Promise<T> {
    if (running) {
      following ??= running.then(() => {
        following = undefined;
        return call();
      });
      return following;
    }
    running = ask().finally(() => {
      running = undefined;
    });
    return running;
  };
}
