import { type CheckResult, DEFAULT_SEED, superviseChecks } from '../../tools/check-file/supervise.ts';
import { UncheckableError } from '../../tools/check-file/uncheckable-error.ts';
import type { CheckJob } from './checker.worker.ts';

export interface CheckRun {
  code: string;
  results?: CheckResult[];
  fault?: UncheckableError;
}

const NO_WORKER = 'The browser could not load the checks. Make sure that the server is still running.';

/** The code goes to a worker in this browser, and nowhere else. */
export async function checkInWorker(code: string, signal: AbortSignal): Promise<CheckRun> {
  const worker = new Worker(new URL('./checker.worker.ts', import.meta.url), { type: 'module' });
  worker.postMessage({ code, seed: DEFAULT_SEED } satisfies CheckJob);
  try {
    const results = await superviseChecks(
      {
        listen(onMessage) {
          worker.onmessage = ({ data }) => onMessage(data);
          worker.onerror = () => onMessage({ fault: { message: NO_WORKER } });
        },
      },
      signal,
    );
    return { code, results };
  } catch (error) {
    if (error instanceof UncheckableError) return { code, fault: error };
    throw error;
  } finally {
    worker.terminate();
  }
}
