import { fork } from 'node:child_process';
import { ownProcess, temporaryDirectory } from '../../../shared/system/clean-up.ts';
import { builtFile } from '../../../shared/system/package-file.ts';
import { HEAP_MB, type StartTask } from './supervise.ts';
import type { TaskResult } from './tasks.ts';

/** On Windows, a Node process takes its children with it. Elsewhere they are killed as a process group. */
const HAS_GROUPS = process.platform !== 'win32';

/** For a task that starts processes or makes files. A thread that was ended would leave those behind. */
export const startInProcess: StartTask = (task, onProgress) => {
  const directory = temporaryDirectory();
  const child = fork(builtFile('app/tools/runs/process-entry.ts'), {
    detached: HAS_GROUPS,
    env: { ...process.env, TMPDIR: directory.path, TEMP: directory.path },
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const { close } = ownProcess(child, { withGroup: HAS_GROUPS });
  let hasBegun = false;
  child.once('message', () => (hasBegun = true));
  const result = new Promise<TaskResult>((resolve, reject) => {
    child.on('message', (message) => (typeof message === 'number' ? onProgress(message) : resolve(message as never)));
    child.on('error', reject);
    child.on('exit', (code, signal) => reject(new Error(`it exited with ${signal ?? `code ${code}`}.`)));
    child.send(task);
  });
  return {
    result: result.finally(() => close().then(directory.close)),
    // Until then it does not listen, and has nothing to clean up.
    cancel: () => void (hasBegun ? child.send('cancel') : close()),
    kill: close,
  };
};
