import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { temporaryDirectory } from '../shared/system/clean-up.ts';
import { packageFile } from '../shared/system/package-file.ts';

export const STAMPEDE = packageFile('bin/stampede.js');

/** Starts a program that is killed, at the latest, when the test ends. */
export function start(program, args, { env, input, ...options } = {}) {
  const child = spawn(program, args, {
    cwd: packageFile('.'),
    env: { ...process.env, HOST: '', PORT: '', REDIS_URL: '', ALLOW_HOST: '', npm_command: '', ...env },
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.end(input);
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await ended;
  });
  return { child, ended, output };
}

export const startCli = (args, options) => start(process.execPath, [STAMPEDE, ...args], options);

export const cli = (args, options) => startCli(args, options).ended;

export async function cliJson(args, options) {
  const { code, stdout, stderr } = await cli([...args, '--json'], options);
  if (stdout === '') throw new Error(`stampede exited with ${code}: ${stderr}`);
  return JSON.parse(stdout);
}

/** `stampede serve` on a free port, as a process of its own. */
export async function serve(args = [], options = {}) {
  const server = startCli(['serve', ...args], { ...options, env: { PORT: '0', ...options.env } });
  const url = await new Promise((resolve, reject) => {
    createInterface(server.child.stdout).on(
      'line',
      (line) => line.includes('listening') && resolve(JSON.parse(line).url),
    );
    server.ended.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { ...server, url };
}

export const scratchDirectory = () => closedAfterTest(temporaryDirectory()).path;

export function findProgram(name) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const path = spawnSync('sh', ['-c', `command -v ${name}`], { env, encoding: 'utf8' }).stdout?.trim();
  if (!path) throw new Error(`${name} is not installed. CONTRIBUTING.md lists what these tests need.`);
  return path;
}

/** As under .ci/run. */
export const IS_FULL_RUN = Boolean(process.env.STAMPEDE_FULL_TESTS);

/** How often to run a race that must come out the same every time. */
export const REPEATS = IS_FULL_RUN ? 20 : 2;

/** The ids of the running processes that inherited this TMPDIR. Linux only; elsewhere it finds none. */
export function processesUsing(directory) {
  const inherited = (pid) => {
    try {
      // Redis overwrites its environment with its title, but works in a directory below this one.
      return (
        readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`TMPDIR=${directory}`) ||
        readlinkSync(`/proc/${pid}/cwd`).startsWith(directory)
      );
    } catch {
      return false;
    }
  };
  return existsSync('/proc/self') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name) && inherited(name)) : [];
}

export function closedAfterTest(resource) {
  onTestFinished(() => resource.close());
  return resource;
}
