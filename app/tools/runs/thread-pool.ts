import { MessageChannel } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { builtFile } from '../../../shared/system/package-file.ts';
import { HEAP_MB, type StartTask } from './supervise.ts';

/** Only Linux has a priority for each thread. On macOS this would lower the whole process, and on Windows it throws. */
const LOW_PRIORITY = process.platform === 'linux' ? { niceIncrement: 5 } : {};

/** Threads that start when they are needed. Callers keep within `threads`, so no task waits for another here. */
export class ThreadPool {
  readonly #pool: Piscina;
  /** The tasks that have not begun, oldest first. */
  readonly #starting = new Set<AbortController>();

  constructor({ threads, lowPriority = false }: { threads: number; lowPriority?: boolean }) {
    this.#pool = new Piscina({
      filename: builtFile('app/tools/runs/worker-entry.cts'),
      minThreads: 0,
      maxThreads: threads,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: 64 },
      idleTimeout: 30_000,
      ...(lowPriority && LOW_PRIORITY),
    });
    // A thread failed while it had no task. If it was starting, the task that it was for would wait for ever.
    this.#pool.on('error', (error) => {
      const [oldest] = this.#starting;
      if (!oldest) return;
      // At once, since the next thread's error can come before any promise has settled.
      this.#starting.delete(oldest);
      oldest.abort(error);
    });
  }

  readonly start: StartTask = (task, onProgress) => {
    const { port1, port2 } = new MessageChannel();
    const ending = new AbortController();
    const { signal } = ending;
    const leaveLine = () => this.#starting.delete(ending);
    this.#starting.add(ending);
    port1.once('message', leaveLine).on('message', onProgress);
    const result = this.#pool
      .run([task, port2], { transferList: [port2] as never, signal })
      .catch((error) => Promise.reject(signal.reason ?? error))
      .finally(() => {
        leaveLine();
        port1.close();
      });
    return { result, cancel: () => port1.postMessage('cancel'), kill: () => ending.abort() };
  };

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
