import { syncBuiltinESMExports } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { SimulatedRedis } from '../redis/simulated-redis.ts';
import { runChecks } from '../run-checks.ts';
import type { Message } from '../supervise.ts';
import { realIo } from '../uncheckable-error.ts';
import { VirtualTime } from '../virtual-time.ts';
import { followMathRandom, followVirtualTime, giveEachCopyAPid, sendOutputToConsole } from './ambient.ts';
import { copyImporter } from './copies.ts';
import { locatorFor } from './locate.ts';
import { PendingImports } from './pending-imports.ts';
import { forbidIo } from './real-io.ts';
import { divertRedisClients } from './redis-clients.ts';

export interface ThreadData {
  path: string;
  seed: number;
}

const { path, seed } = workerData as ThreadData;
const post = (message: Message) => parentPort?.postMessage(message);
const { exit } = process;
const locate = locatorFor(path);

function endWith(message: string): never {
  post({ fault: { message, place: locate(new Error().stack ?? '') } });
  return exit();
}

const pendingImports = new PendingImports();

// A library's own frames come between a call and the user's line.
Error.stackTraceLimit = 50;
process.exit = () => endWith('It calls process.exit, so it cannot be checked. Remove that call.');
const importCopy = copyImporter(path, locate);
const io = forbidIo((what) => endWith(realIo(what, true)));
const time = new VirtualTime({
  idle: () => pendingImports.idle(),
  showLife: () => post({}),
});
const redis = new SimulatedRedis(time, (what) =>
  endWith(`It uses ${what}, which the simulated Redis does not have. docs/your-code.md lists what it has.`),
);
divertRedisClients(redis);
followVirtualTime();
followMathRandom();
giveEachCopyAPid(time.callers);
sendOutputToConsole();
syncBuiltinESMExports();

await runChecks(
  {
    time,
    redis,
    locate,
    importCopy: (copy) => pendingImports.apart(() => io.whileImporting(() => importCopy(copy))),
    listen: (event, listener) =>
      process.on(event === 'unhandled' ? 'unhandledRejection' : 'uncaughtException', listener),
    post,
  },
  seed,
).catch((error) => endWith(`The checker itself failed: ${error.stack}`));
post({ done: true });
