import { TooManyLoadsError } from './load-limit.ts';

type OnError = (error: unknown, key: string) => void;

function warn(error: unknown, key: string): void {
  process.emitWarning(`Cache key ${JSON.stringify(key)}: ${String(error)}`, 'StampedeCacheWarning');
}

/** These errors arise where no caller is waiting, so a handler that threw would crash the process. */
export function guarded(onError: OnError): OnError {
  return (error, key) =>
    void new Promise((resolve) => resolve(onError(error, key))).catch((handlerError) => warn(handlerError, key));
}

export function errorReporter(onError: OnError = warn): OnError {
  const report = guarded(onError);
  return (error, key) => {
    // The limit is doing its job, and under overload each refusal would be a line in the log.
    if (!(error instanceof TooManyLoadsError)) report(error, key);
  };
}
