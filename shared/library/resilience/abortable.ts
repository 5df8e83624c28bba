type Reject = (reason: unknown) => void;

// One listener per signal: Node warns of a leak when many callers each add their own to a shared signal.
const waitersBySignal = new WeakMap<AbortSignal, Set<Reject>>();

function waitersOf(signal: AbortSignal): Set<Reject> {
  const known = waitersBySignal.get(signal);
  if (known) return known;
  const waiters = new Set<Reject>();
  waitersBySignal.set(signal, waiters);
  const rejectAll = () => {
    for (const reject of waiters) reject(signal.reason);
    waiters.clear();
  };
  signal.addEventListener('abort', rejectAll, { once: true });
  return waiters;
}

/** Lets one caller stop waiting. The work is not cancelled, because others may be waiting for it too. */
export function abortable<T>(signal: AbortSignal, start: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const waiters = waitersOf(signal).add(reject);
    start()
      .then(resolve, reject)
      .finally(() => waiters.delete(reject));
  });
}
