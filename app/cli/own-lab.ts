import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile } from '../../shared/system/package-file.ts';

/** Serves a lab on a thread of its own, so that making load does not slow it and it cannot outlive this process. */
export async function withOwnLab<T>(use: (url: string) => Promise<T>): Promise<T> {
  const thread = new Worker(builtFile('app/cli/own-lab-thread.ts'));
  try {
    const [url] = await once(thread, 'message');
    return await use(url);
  } finally {
    await thread.terminate();
  }
}
