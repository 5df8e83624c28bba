import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { packageFile } from '../shared/system/package-file.ts';

export interface ServerProcess {
  url: string;
  /** Of all that is in use, `codeMb` is what V8 has compiled. */
  heap(): Promise<{ allMb: number; codeMb: number }>;
  isRunning(): boolean;
}

/** Runs a server whose first line of output is JSON with its `url`. By default that is `stampede serve`. */
export async function withServer<T>(
  use: (server: ServerProcess) => Promise<T>,
  [script, ...args]: string[] = ['bin/stampede.js', 'serve', '--port', '0'],
): Promise<T> {
  const child = fork(packageFile(script as string), args, {
    execArgv: ['--expose-gc', '--import', packageFile('bench/heap-probe.js')],
    env: { ...process.env, HOST: '', REDIS_URL: '' },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  try {
    const lines = createInterface(child.stdout as Readable);
    const [firstLine] = await once(lines, 'line');
    lines.close();
    child.stdout?.resume();
    return await use({
      url: JSON.parse(firstLine).url,
      isRunning: () => child.exitCode === null && child.signalCode === null,
      async heap() {
        child.send('heap');
        return (await once(child, 'message'))[0];
      },
    });
  } finally {
    child.kill();
  }
}
