import { setMaxListeners } from 'node:events';
import type { Request, Response } from 'express';
import { boundedQueue, OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { Runner, type RunPlan } from '../tools/runs/runner.ts';
import { JSON_LINES, sendLine } from './json.ts';

export const MAX_RUNS = 32;
const hasRoom = boundedQueue(MAX_RUNS);

/** A client that accepts JSON lines gets these while it waits, and then the reply, or an error, as the last line. */
export interface Progress {
  progress: number;
}

type Work<T> = (run: RunPlan, onProgress: (done: number) => void) => Promise<T>;

/** The requests of one server whose runs are under way, or waiting for a thread. */
export class RunQueue {
  readonly #runner = new Runner();
  readonly #runs = new Set<AbortController>();

  /** Throws at once if the queue is full. The work's runs are cancelled when its client leaves. */
  submit<T>(request: Request, response: Response, work: Work<T>): Promise<T> {
    if (!hasRoom({ queued: this.#runs.size, backlogMs: 0 }, { costMs: 0 })) {
      throw new OverloadedError(`${MAX_RUNS} runs are already under way or waiting. Try again shortly.`, 5000);
    }
    const control = new AbortController();
    const { signal } = control;
    setMaxListeners(0, signal);
    response.on('close', () => control.abort(new OverloadedError('The client has left.')));

    const onProgress = progressLines(request, response);
    const running = work((plan, onProgress) => this.#runner.run(plan, { signal, onProgress }), onProgress);
    this.#runs.add(control);
    onProgress(0);
    return running.finally(() => this.#runs.delete(control));
  }

  close(): Promise<void> {
    for (const control of this.#runs) control.abort(new OverloadedError('The server is shutting down.'));
    return this.#runner.close();
  }
}

function progressLines(request: Request, response: Response): (done: number) => void {
  const streams = request.accepts(['json', JSON_LINES]) === JSON_LINES;
  let percent = -1;
  return (done) => {
    if (!streams || Math.floor(done * 100) === percent) return;
    percent = Math.floor(done * 100);
    sendLine(response, { progress: percent / 100 } satisfies Progress);
  };
}
