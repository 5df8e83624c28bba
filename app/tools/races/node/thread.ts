import { syncBuiltinESMExports } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import { examine } from '../examine.ts';
import { realIo } from '../fault.ts';
import type { Message } from '../supervise.ts';
import { VirtualTime } from '../virtual-time.ts';
import { importOrExplain } from './import-fault.ts';
import { locatorFor } from './locate.ts';
import { forbidIo } from './real-io.ts';

export interface ThreadData {
  path: string;
  seed: number;
}

/** Work that was sent to Node's thread pool gets this long to show itself. */
const LINGER_MS = 20;

const { path, seed } = workerData as ThreadData;
const post = (message: Message) => parentPort?.postMessage(message);
const real = { setImmediate, setTimeout, exit: process.exit };
const locate = locatorFor(path);

function endWith(message: string, stack = new Error().stack ?? ''): never {
  post({ fault: { message, place: locate(stack) } });
  return real.exit();
}

// A library's own frames come between a call and the user's line.
Error.stackTraceLimit = 50;
process.exit = () => endWith('It calls process.exit.');
const io = forbidIo((what, stack) => endWith(realIo(what), stack));
const time = new VirtualTime({
  idle: () => new Promise((resolve) => real.setImmediate(resolve)),
  showLife: () => post({}),
});
syncBuiltinESMExports();

await examine(
  {
    time,
    locate,
    importCopy: (copy) => io.whileImporting(() => importOrExplain(`${pathToFileURL(path)}?copy=${copy}`, locate)),
    listen: (event, listener) =>
      process.on(event === 'unhandled' ? 'unhandledRejection' : 'uncaughtException', listener),
    post,
  },
  seed,
).catch((error) => endWith(`The checks broke down: ${error.stack}`));
real.setTimeout(() => post({ done: true }), LINGER_MS);
