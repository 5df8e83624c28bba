import { type Job, type JobControls, runJob } from '../../../shared/engine/run.ts';
import { loadCase } from './load-case.ts';
import type { ScenarioToRead } from './read-scenario.ts';
import { type SerializedError, serializeError } from './serialized-error.ts';

/**
 * All the work whose size a user decides. It runs away from the main thread, so it takes and gives plain data.
 * Each returns the function that does its work, having imported only what that needs: a user waits for those imports.
 */
const TASKS = {
  async simulate(job: Job) {
    const declared = await loadCase(job);
    return (controls: JobControls) => runJob(declared, job, controls);
  },
  async readScenario(scenario: ScenarioToRead) {
    const { readScenario } = await import('./read-scenario.ts');
    return () => readScenario(scenario);
  },
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
type Work<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<Work<Name>>>;

export interface Task<Name extends TaskName = TaskName> {
  name: Name;
  input: TaskInput<Name>;
}

export type TaskResult = { output: unknown } | { error: SerializedError };

/** A task's channel to its parent. It posts its progress, starting with 0, and any incoming message cancels it. */
interface TaskPort {
  postMessage(done: number): void;
  once(event: 'message', listener: () => void): unknown;
}

export async function perform({ name, input }: Task, port: TaskPort): Promise<TaskResult> {
  try {
    const work = await TASKS[name](input as never);
    return { output: await work(begin(port)) };
  } catch (error) {
    return { error: serializeError(error) };
  }
}

function begin(port: TaskPort): JobControls {
  const control = new AbortController();
  port.once('message', () => control.abort());
  let reported = 0;
  port.postMessage(reported);
  const onProgress = (done: number) => {
    if (done - reported < 0.01) return;
    reported = done;
    port.postMessage(done);
  };
  return { onProgress, signal: control.signal };
}
