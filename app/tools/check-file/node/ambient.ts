import crypto from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import timers from 'node:timers/promises';
import type { CallerTracker } from '../caller-tracker.ts';

/** Node's own clocks and timers beside the global ones. Call it once those are virtual. */
export function followVirtualTime(): void {
  const uptime = () => performance.now() / 1000;
  Object.assign(process, { uptime });
  Object.assign(os, { uptime });
  Object.assign(timers.scheduler, {
    wait: (ms: number, options?: { signal?: AbortSignal }) => timers.setTimeout(ms, undefined, options),
    yield: () => timers.setImmediate(),
  });
}

/** A lock's token shows in the timeline, which must be the same for one seed. Math.random is seeded for each trial. */
export function followMathRandom(): void {
  const digit = (base: number) => Math.floor(base * Math.random());
  const randomUUID = () =>
    'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (x) => (x === 'x' ? digit(16) : 8 + digit(4)).toString(16));
  function getRandomValues<View extends ArrayBufferView>(view: View): View {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    bytes.set(bytes.map(() => digit(256)));
    return view;
  }
  function randomBytes(size: number, callback?: (error: null, bytes: Buffer) => void) {
    const bytes = getRandomValues(Buffer.alloc(size));
    return callback ? process.nextTick(callback, null, bytes) : bytes;
  }
  Object.assign(crypto, { randomUUID, randomBytes });
  Object.assign(globalThis.crypto, { randomUUID, getRandomValues });
}

/** A lock's token is often made of the process's id. */
export function giveEachCopyAPid(callers: CallerTracker): void {
  const pids = new WeakMap<object, number>();
  let lastPid = 1000;
  Object.defineProperty(process, 'pid', {
    get() {
      const copy = Object(callers.copy);
      if (!pids.has(copy)) pids.set(copy, ++lastPid);
      return pids.get(copy);
    },
  });
}

/** Loggers such as pino write to the descriptors of standard output and standard error, and others to their streams. */
export function sendOutputToConsole(): void {
  function print(text: unknown, ...rest: unknown[]): number {
    console.log(String(text).trimEnd());
    const [size, callback] = [Buffer.byteLength(text as string), rest.at(-1)];
    if (typeof callback === 'function') process.nextTick(callback, null, size);
    return size;
  }
  for (const stream of [process.stdout, process.stderr]) Object.assign(stream, { write: print });
  for (const name of ['write', 'writeSync'] as const) {
    const usual = fs[name] as (...args: unknown[]) => unknown;
    const write = (fd: unknown, text: unknown, ...rest: unknown[]) =>
      fd === 1 || fd === 2 ? print(text, ...rest) : usual(fd, text, ...rest);
    Object.assign(fs, { [name]: write });
  }
}
