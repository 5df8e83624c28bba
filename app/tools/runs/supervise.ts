import { CannotRunError } from '../../../shared/system/cannot-run.ts';
import { deserializeError } from './serialized-error.ts';
import type { Task, TaskName, TaskOutput, TaskResult } from './tasks.ts';

/** A run's own limits keep its live data well below this. Without a limit, V8 would leave gigabytes of garbage uncollected. */
export const HEAP_MB = 700;
/** For a cancelled task to stop itself and clean up. */
const GRACE_MS = 5000;

interface RunningTask {
  /** Rejects if the thread or process itself fails. */
  result: Promise<TaskResult>;
  /** Asks the task to stop. */
  cancel(): void;
  /** Ends its thread or process, whatever that is doing. */
  kill(): void;
}

/** Starts a task away from the main thread. Its first progress report means that it has begun. */
export type StartTask = (task: Task, onProgress: (done: number) => void) => RunningTask;

export interface Supervision {
  signal: AbortSignal;
  onProgress?(done: number): void;
  /** Counts from when the task has begun, since a busy machine may be slow to start a thread. */
  timeLimit?: { ms: number; error: Error };
}

/** Runs one task to its end. Any failure of its thread or process only rejects this promise. */
export async function superviseTask<Name extends TaskName>(
  start: StartTask,
  task: Task<Name>,
  { signal, onProgress, timeLimit }: Supervision,
): Promise<TaskOutput<Name>> {
  let killing: { timer: NodeJS.Timeout; reason: unknown } | undefined;
  let isKilled = false;
  // The first deadline that is set holds.
  const killAfter = (ms: number, reason: unknown) => {
    const kill = () => {
      isKilled = true;
      running.kill();
    };
    killing ??= { timer: setTimeout(kill, ms), reason };
  };
  const running = start(task, (done) => {
    if (timeLimit) killAfter(timeLimit.ms, timeLimit.error);
    onProgress?.(done);
  });
  // A task that stops itself has run its clean-up, and its thread can take the next.
  const cancel = () => {
    running.cancel();
    killAfter(GRACE_MS, signal.reason);
  };
  signal.addEventListener('abort', cancel);

  const result = await running.result
    .catch((error) => Promise.reject(isKilled ? killing?.reason : explained(error)))
    .finally(() => {
      signal.removeEventListener('abort', cancel);
      clearTimeout(killing?.timer);
    });
  if ('error' in result) throw deserializeError(result.error);
  return result.output as TaskOutput<Name>;
}

function explained(failure: NodeJS.ErrnoException): CannotRunError {
  const message =
    failure.code === 'ERR_WORKER_OUT_OF_MEMORY'
      ? `The run needed more than ${HEAP_MB} MB of memory, which is the limit, and was stopped. Lower its traffic, keys, clients or replicas.`
      : `The run was ended by a failure of its thread or process: ${failure.message.split('\n')[0]}`;
  return new CannotRunError(message, { cause: failure });
}
