import { readFileSync, realpathSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { quote } from '../../../../shared/params/input-error.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { builtFile } from '../../../../shared/system/package-file.ts';
import { whyUnreadable } from '../../io/files.ts';
import { type CheckResult, type Message, superviseChecks } from '../supervise.ts';
import { describePlace, describeValue, UncheckableError } from '../uncheckable-error.ts';
import { locatorFor } from './locate.ts';
import { placeOfThread } from './place-of-thread.ts';
import type { ThreadData } from './thread.ts';

const HEAP_MB = 512;

/** Checks a module on a thread of its own, which has fake timers, and can be stopped whatever the module does. */
export async function checkFile(typedPath: string, seed: number): Promise<CheckResult[]> {
  const path = realPathOf(typedPath);
  const thread = new Worker(builtFile('app/tools/check-file/node/thread.ts'), {
    workerData: { path, seed } satisfies ThreadData,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    // What a module writes there, it writes in each of several hundred runs.
    stdout: true,
    stderr: true,
  });
  thread.stdout.resume();
  thread.stderr.resume();

  function listen(onMessage: (message: Message) => void): void {
    const fail = (message: string) => onMessage({ fault: { message } });
    thread.on('message', onMessage);
    thread.on('error', (error: NodeJS.ErrnoException) => {
      const isFull = error.code === 'ERR_WORKER_OUT_OF_MEMORY';
      fail(
        isFull
          ? `It fills ${HEAP_MB} MB of memory. Look for a loop that never ends.`
          : `It threw ${describeValue(error)}`,
      );
    });
    thread.on('exit', () =>
      fail(
        'A top-level await in the module never finishes. At the top level, the module can await Redis, but not a timer.',
      ),
    );
  }

  try {
    return await superviseChecks({ listen, placeOfLoop: () => placeOfThread(locatorFor(path)) });
  } catch (error) {
    if (!(error instanceof UncheckableError)) throw error;
    const place = error.place ? `, ${describePlace(error.place)}` : '';
    throw new CannotRunError(`${typedPath}${place}: ${error.message}`);
  } finally {
    await thread.terminate();
  }
}

/** Stack traces show the path behind a link. */
function realPathOf(typedPath: string): string {
  try {
    readFileSync(typedPath);
    return realpathSync(typedPath);
  } catch (error) {
    throw new CannotRunError(`${quote(typedPath)} ${whyUnreadable(error)}.`);
  }
}
