import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { CannotRunError } from './cannot-run.ts';
import { type OwnProcess, ownProcess, temporaryDirectory } from './clean-up.ts';
import { freePort } from './free-port.ts';

export interface RedisServer extends OwnProcess {
  port: number;
  url: string;
}

const NOT_INSTALLED =
  'This needs redis-server on the PATH. Install it (apt install redis-server, or brew install redis), ' +
  'or use `docker compose up`, whose image has it.';

/** Starts a Redis of the lab's own on loopback: the only kind that the lab may kill, freeze or fill. */
export async function startRedis(settings: Record<string, string | number> = {}): Promise<RedisServer> {
  const port = Number(settings.port ?? (await freePort()));
  const directory = temporaryDirectory();
  const all = { bind: '127.0.0.1', dir: directory.path, save: '', appendonly: 'no', ...settings, port };
  // Settings go in on standard input, where Redis reads them as it reads a file.
  const child = spawn('redis-server', ['-'], { stdio: ['pipe', 'pipe', 'ignore'] });
  const running = ownProcess(child);
  const close = () => running.close().then(directory.close);
  const lines = Object.entries(all).map(
    ([name, value]) => `${name} ${name === 'dir' || value === '' ? JSON.stringify(value) : value}`,
  );
  child.stdin.on('error', () => {}).end(lines.join('\n'));

  try {
    await new Promise((resolve, reject) => {
      let lastLine = '';
      createInterface(child.stdout).on('line', (line) => {
        if (line) lastLine = line;
        if (/ready to accept/i.test(line)) resolve(undefined);
      });
      child.on('error', (error: NodeJS.ErrnoException) => {
        reject(new CannotRunError(error.code === 'ENOENT' ? NOT_INSTALLED : `redis-server: ${error.message}`));
      });
      child.on('close', () => reject(new CannotRunError(`redis-server did not start: ${lastLine}`)));
    });
  } catch (error) {
    await close();
    throw error;
  }
  return { child, port, url: `redis://127.0.0.1:${port}`, close };
}
