import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../app/tools/listen.ts';
import { freePort } from '../shared/system/free-port.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { findProgram, scratchDirectory, start } from './processes.ts';

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy()))).on('error', () =>
      resolve(false),
    );
  });

/** Runs one of the shipped examples on real nginx or Varnish, with only its two ports changed. */
export async function startProxy(example) {
  const [port, originPort] = [await freePort(), await freePort()];
  const directory = scratchDirectory();
  // Started by root, both hand the work to a user without privileges.
  chmodSync(directory, 0o755);
  const config = join(directory, example);
  const shipped = readFileSync(packageFile(`examples/${example}`), 'utf8');
  writeFileSync(
    config,
    shipped.replace(/8080|9000/g, (usual) => (usual === '8080' ? port : originPort)),
  );
  const { child, ended } = example.endsWith('.vcl')
    ? start(findProgram('varnishd'), [
        '-F',
        '-a',
        `127.0.0.1:${port}`,
        '-f',
        config,
        '-n',
        join(directory, 'state'),
        '-s',
        'malloc,16m',
      ])
    : start(findProgram('nginx'), ['-p', directory, '-e', 'stderr', '-c', config]);
  await expect.poll(() => isListening(port), { timeout: 30_000 }).toBe(true);
  const stop = () => child.kill() && ended;
  return { url: `http://127.0.0.1:${port}`, originPort, accessLog: join(directory, 'access.log'), stop };
}

/** A server of the test's own, on loopback. */
export async function mockServer(handler, port = 0) {
  const { server, url } = await listen(handler, '127.0.0.1', port);
  onTestFinished(() => server.close().closeAllConnections());
  return url;
}
