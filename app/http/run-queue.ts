import type { Plan } from '../../shared/engine/plan.ts';
import type { Report } from '../../shared/engine/report.ts';
import { boundedQueue, OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { Runner } from '../tools/runs/runner.ts';

export const MAX_RUNS = 32;
const hasRoom = boundedQueue(MAX_RUNS);

/** The case runs of one server, running or waiting for a thread. */
export class RunQueue {
  readonly #runner = new Runner();
  readonly #runs = new Set<AbortController>();

  /** Throws at once if the queue is full. Aborting `control` cancels the run. */
  submit(plan: Plan, control: AbortController, onProgress: (done: number) => void): Promise<Report[]> {
    if (!hasRoom({ queued: this.#runs.size, backlogMs: 0 }, { costMs: 0 })) {
      throw new OverloadedError(`${MAX_RUNS} runs are already under way or waiting. Try again shortly.`, 5000);
    }
    this.#runs.add(control);
    return this.#runner.run(plan, { signal: control.signal, onProgress }).finally(() => this.#runs.delete(control));
  }

  close(): Promise<void> {
    for (const control of this.#runs) control.abort(new OverloadedError('The server is shutting down.'));
    return this.#runner.close();
  }
}
