import { createRequire, syncBuiltinESMExports } from 'node:module';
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

const { path, seed } = workerData as ThreadData;
const post = (message: Message) => parentPort?.postMessage(message);
const real = { setImmediate, exit: process.exit };
const locate = locatorFor(path);

function endWith(message: string): never {
  post({ fault: { message, place: locate(new Error().stack ?? '') } });
  return real.exit();
}

// A library's own frames come between a call and the user's line.
Error.stackTraceLimit = 50;
process.exit = () => endWith('It calls process.exit.');
const io = forbidIo((what) => endWith(realIo(what)));
const time = new VirtualTime({
  idle: () => new Promise((resolve) => real.setImmediate(resolve)),
  showLife: () => post({}),
});
syncBuiltinESMExports();

/** A query makes Node take the file for another module. CommonJS goes by the path alone, and must forget it. */
function importCopy(copy: number) {
  const url = `${pathToFileURL(path)}?copy=${copy}`;
  delete createRequire(path).cache[path];
  return copy === 0 ? importOrExplain(url, locate) : import(url);
}

await examine(
  {
    time,
    locate,
    importCopy: (copy) => io.whileImporting(() => importCopy(copy)),
    listen: (event, listener) =>
      process.on(event === 'unhandled' ? 'unhandledRejection' : 'uncaughtException', listener),
    post,
  },
  seed,
).catch((error) => endWith(`The checks broke down: ${error.stack}`));
post({ done: true });
