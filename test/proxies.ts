import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../app/tools/io/listen.ts';
import { freePorts } from '../shared/system/free-port.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { findProgram, scratchDirectory, start } from './processes.ts';

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy()))).on('error', () =>
      resolve(false),
    );
  });

const COMMANDS = {
  nginx: (config, directory) => ['nginx', '-p', directory, '-e', 'stderr', '-c', config],
  varnish: (config, directory, port) => [
    'varnishd',
    '-F',
    '-a',
    `127.0.0.1:${port}`,
    '-f',
    config,
    '-n',
    join(directory, 'state'),
    '-s',
    'malloc,16m',
  ],
  apache: (config, directory) => ['apache2', '-d', directory, '-f', config, '-DFOREGROUND'],
  // The name keeps its shared memory apart from any other Squid's.
  squid: (config, _directory, port) => ['squid', '-N', '-n', `test${port}`, '-f', config],
};
const NCSA = '%h %l %u %t "%r" %s %b "%{Referer}i" "%{User-agent}i" %D %{Varnish:handling}x';

/** Runs one of the shipped examples on the real server, with its two ports changed, and whatever `edit` changes. */
export async function startProxy(example, edit = (text) => text) {
  const [port, originPort] = await freePorts(2);
  const directory = scratchDirectory();
  // Started by root, each hands the work to a user without privileges.
  chmodSync(directory, 0o777);
  const [config, accessLog] = [join(directory, example), join(directory, 'access.log')];
  const shipped = readFileSync(packageFile(`examples/${example}`), 'utf8');
  writeFileSync(
    config,
    edit(shipped).replace(/8080|9000/g, (usual) => (usual === '8080' ? port : originPort)),
  );
  const [program, ...args] = COMMANDS[/^[a-z]+/.exec(example)[0]](config, directory, port);
  // Apache signals its whole process group when it ends.
  const { child, ended } = start(findProgram(program), args, { cwd: directory, detached: true });
  await expect.poll(() => isListening(port), { timeout: 30_000 }).toBe(true);
  async function stop() {
    // Varnish keeps its log in memory, where it may take a moment to arrive.
    if (program === 'varnishd') {
      await new Promise((resolve) => setTimeout(resolve, 500));
      await start('varnishncsa', ['-n', join(directory, 'state'), '-d', '-F', NCSA, '-w', accessLog]).ended;
    }
    child.kill();
    await ended;
  }
  return { url: `http://127.0.0.1:${port}`, originPort, accessLog, stop };
}

/** A server of the test's own, on loopback. */
export async function mockServer(handler, port = 0) {
  const { server, url } = await listen(handler, '127.0.0.1', port);
  onTestFinished(() => server.close().closeAllConnections());
  return url;
}
