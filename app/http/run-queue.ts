import { setMaxListeners } from 'node:events';
import type { Request, Response } from 'express';
import { RUN_LIMITS } from '../../shared/engine/limits.ts';
import type { Plan } from '../../shared/engine/plan.ts';
import { OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { formatDuration } from '../../shared/stats/format.ts';
import { Shares } from '../lab/shares.ts';
import { isQuick, liveTimeMs, Runner, type RunPlan } from '../tools/runs/runner.ts';
import { clientOf } from './client.ts';
import { progressLines } from './progress.ts';

export const MAX_RUNS = { client: 32, address: 256, server: 320 };

type Work<T> = (run: RunPlan, onProgress: (done: number) => void) => Promise<T>;

/** The requests of one server whose runs are under way, or waiting for a thread. */
export class RunQueue {
  // Simulations give way to the thread that answers taps and bursts.
  readonly #runner = new Runner({ niceIncrement: 5 });
  readonly #runs = new Set<AbortController>();
  // Apart, so that no number of long runs gets a quick one refused.
  readonly #places = { quick: new Shares(MAX_RUNS), long: new Shares(MAX_RUNS) };

  /** Throws at once if the client has had its share. The work's runs are cancelled when its client leaves. */
  submit<T>(plan: Plan, request: Request, response: Response, work: Work<T>): Promise<T> {
    checkLiveTime(plan);
    const client = clientOf(request);
    const places = this.#places[isQuick(plan) ? 'quick' : 'long'];
    const refusal = places.refusal(client, 'runs at a time');
    if (refusal) throw new OverloadedError(refusal, 5000);

    const control = new AbortController();
    const { signal } = control;
    setMaxListeners(0, signal);
    response.on('close', () => control.abort(new OverloadedError('The client has left.')));

    const tell = progressLines(request, response);
    let [progress, jobsRunning] = [0, 0];
    // A moment later, when the next job has taken the place of one that ended.
    const report = () => tell && setImmediate(() => tell({ progress, queued: jobsRunning === 0 || undefined }));
    const onRunning = (change: number) => {
      jobsRunning += change;
      report();
    };
    const running = work(
      (plan, onProgress) => this.#runner.run(plan, { signal, onProgress, client, onRunning }),
      (done) => {
        progress = done;
        report();
      },
    );
    const giveBack = places.take(client);
    this.#runs.add(control);
    report();
    return running.finally(() => {
      giveBack();
      this.#runs.delete(control);
    });
  }

  close(): Promise<void> {
    for (const control of this.#runs) control.abort(new OverloadedError('The server is shutting down.'));
    return this.#runner.close();
  }
}

function checkLiveTime(plan: Plan): void {
  const [ms, most] = [liveTimeMs(plan), RUN_LIMITS.liveDurationMs];
  if (ms <= most) return;
  throw new InputError(
    plan.swept ? 'sweep' : plan.seeds > 1 ? 'seeds' : 'variant',
    `would keep live runs going for up to ${formatDuration(Math.ceil(ms / 1000) * 1000)} in all, and a server allows ${formatDuration(most)}. Name fewer, or use the command line.`,
  );
}
