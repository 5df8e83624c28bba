import type { MessagePort } from 'node:worker_threads';
import type { VariantResult } from '../../../shared/engine/report.ts';
import { type Job, runJob } from '../../../shared/engine/run.ts';
import { caseOf } from './case-of.ts';

export interface Task {
  job: Job;
  /** Progress goes out on it. Any message that comes in cancels the job. */
  port: MessagePort;
}

export function runTask({ job, port }: Task): Promise<VariantResult> {
  const control = new AbortController();
  port.once('message', () => control.abort());
  let reported = 0;
  const onProgress = (done: number) => {
    if (done - reported < 0.01) return;
    reported = done;
    port.postMessage(done);
  };
  return runJob(caseOf(job.caseId, job), job, { onProgress, signal: control.signal });
}
