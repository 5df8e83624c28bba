import { setMaxListeners } from 'node:events';
import type { Request, Response } from 'express';
import type { Plan } from '../../shared/engine/plan.ts';
import { abortable } from '../../shared/library/resilience/abortable.ts';
import { OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { type Client, Quotas } from '../lab/quotas.ts';
import { isQuick, Runner, type RunPlan } from '../tools/runs/runner.ts';
import type { TaskInput } from '../tools/runs/tasks.ts';
import { clientOf } from './client.ts';
import { checkPlanLimits } from './plan-limits.ts';
import { type Progress, progressLines } from './progress.ts';

export const MAX_RUNS = { client: 32, address: 256, server: 320 };

type Work<T> = (run: RunPlan, onNews: (news: Partial<Progress>) => void) => Promise<T>;

/** The requests of one server whose runs are under way, or waiting for a thread. */
export class RunQueue {
  // Simulations give way to the thread that answers taps and bursts.
  readonly #runner = new Runner({ lowPriority: true });
  readonly #underWay = new Set<AbortController>();
  // Separate quotas, so that long runs can never cause a quick one to be rejected.
  readonly #places = { reading: new Quotas(MAX_RUNS), quick: new Quotas(MAX_RUNS), long: new Quotas(MAX_RUNS) };

  /** Checks and plans a user's scenario, away from the thread that answers everyone else. */
  read(scenario: TaskInput<'readScenario'>, request: Request, response: Response) {
    return this.#admit(this.#places.reading, request, response, (client, signal) =>
      this.#runner.read(scenario, client, signal),
    );
  }

  submit<T>(plan: Plan, request: Request, response: Response, work: Work<T>): Promise<T> {
    checkPlanLimits(plan);
    return this.#admit(this.#places[isQuick(plan) ? 'quick' : 'long'], request, response, (client, signal) => {
      const tell = progressLines(request, response);
      const known: Progress = { progress: 0 };
      let jobsRunning = 0;
      // Deferred, so that the gap between one job ending and the next starting is not reported as queued.
      const report = () => tell && setImmediate(() => tell({ ...known, queued: jobsRunning === 0 || undefined }));
      const onRunning = (change: number) => {
        jobsRunning += change;
        report();
      };
      report();
      return work(
        (plan, onProgress) => this.#runner.run(plan, { signal, onProgress, client, onRunning }),
        (news) => {
          Object.assign(known, news);
          report();
        },
      );
    });
  }

  close(): Promise<void> {
    for (const control of this.#underWay) control.abort(new OverloadedError('The server is shutting down.'));
    return this.#runner.close();
  }

  /** Rejects a client that is over its quota. The work is cancelled when its client disconnects. */
  async #admit<T>(
    places: Quotas,
    request: Request,
    response: Response,
    work: (client: Client, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const client = clientOf(request);
    const refusal = places.refusal(client, 'runs at a time');
    if (refusal) throw new OverloadedError(refusal, 5000);

    const control = new AbortController();
    const cancel = () => control.abort(new OverloadedError('The client has left.'));
    setMaxListeners(0, control.signal);
    if (response.closed) cancel();
    else response.on('close', cancel);
    const giveBack = places.take(client);
    this.#underWay.add(control);
    try {
      return await abortable(control.signal, () => work(client, control.signal));
    } finally {
      giveBack();
      this.#underWay.delete(control);
    }
  }
}
