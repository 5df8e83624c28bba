export interface Timer {
  cancel(): void;
}

/** All the time that a defence may know. Times are milliseconds and never go back. */
export interface Clock {
  now(): number;
  /** Calls back once `now()` has reached `time`, and never synchronously. */
  at(time: number, callback: () => void): Timer;
}

export function after(clock: Clock, ms: number, callback: () => void): Timer {
  return clock.at(clock.now() + ms, callback);
}

export function sleepUntil(clock: Clock, time: number): Promise<void> {
  return new Promise((resolve) => clock.at(time, resolve));
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return sleepUntil(clock, clock.now() + ms);
}

/** Calls back every `ms` until cancelled. An infinite interval sets no timer. */
export function every(clock: Clock, ms: number, callback: () => void): Timer {
  const tick = () => {
    timer = after(clock, ms, tick);
    callback();
  };
  let timer = Number.isFinite(ms) ? after(clock, ms, tick) : undefined;
  return { cancel: () => timer?.cancel() };
}
