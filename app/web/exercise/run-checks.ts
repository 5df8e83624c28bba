import { Fault } from '../../tools/races/fault.ts';
import { type CheckResult, DEFAULT_SEED, supervise } from '../../tools/races/supervise.ts';
import type { Job } from './checker.worker.ts';

export interface Checked {
  code: string;
  results?: CheckResult[];
  fault?: Fault;
}

const NO_WORKER = 'The checks did not arrive. Is the server still running?';

/** The code goes to a worker in this browser, and nowhere else. */
export async function runChecks(code: string, signal: AbortSignal): Promise<Checked> {
  const worker = new Worker(new URL('./checker.worker.ts', import.meta.url), { type: 'module' });
  worker.postMessage({ code, seed: DEFAULT_SEED } satisfies Job);
  try {
    const results = await supervise(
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
    if (error instanceof Fault) return { code, fault: error };
    throw error;
  } finally {
    worker.terminate();
  }
}
