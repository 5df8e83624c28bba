import crypto from 'node:crypto';
import os from 'node:os';
import timers from 'node:timers/promises';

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
