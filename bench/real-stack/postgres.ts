import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import pg from 'pg';
import { temporaryDirectory } from '../../shared/system/clean-up.ts';
import { freePort } from '../../shared/system/free-port.ts';

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = 65_534;

/** A PostgreSQL of the bench's own, on loopback, which may use only one core. */
async function startPostgres(core: number) {
  const directory = temporaryDirectory();
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : [];
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(directory.path, user.uid, user.gid);
  const options = { ...user, cwd: directory.path, env: { PATH: [process.env.PATH, ...versions].join(':') } };
  execFileSync('initdb', ['--pgdata=data', '--username=bench', '--auth=trust', '--no-sync'], {
    ...options,
    stdio: 'pipe',
  });

  const port = await freePort();
  const settings = [
    '-D',
    'data',
    '-h',
    '127.0.0.1',
    '-p',
    String(port),
    '-k',
    '',
    '-F',
    '-c',
    'jit=off',
    '-c',
    'log_min_messages=log',
    '-c',
    'log_min_error_statement=panic',
  ];
  const server = spawn('taskset', ['-c', String(core), 'postgres', ...settings], {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  // SIGKILL would leave its children behind.
  const stop = () => server.kill('SIGQUIT');
  process.once('exit', stop);
  const ended = once(server, 'exit');
  await new Promise((resolve, reject) => {
    createInterface(server.stderr).on('line', (line) => line.includes('ready to accept') && resolve(undefined));
    ended.then(() => reject(new Error('PostgreSQL did not start')), reject);
  });
  return {
    connection: { host: '127.0.0.1', port, user: 'bench', database: 'postgres' },
    async close() {
      stop();
      await ended;
      process.off('exit', stop);
      directory.close();
    },
  };
}

const LAST_CORE = availableParallelism() - 1;

/** Keeps this process, and whatever it starts, on the cores up to this one. */
const stayOnCoresTo = (last: number) => execFileSync('taskset', ['-apc', `0-${last}`, String(process.pid)]);

/** Does some work with a PostgreSQL that has one core to itself, and a connection to it. */
export async function withPostgres<T>(
  work: (settings: pg.ClientConfig, database: pg.Client) => Promise<T>,
): Promise<T> {
  const postgres = await startPostgres(LAST_CORE);
  const database = new pg.Client(postgres.connection);
  stayOnCoresTo(LAST_CORE - 1);
  try {
    await database.connect();
    await database.query('CREATE SEQUENCE finished');
    return await work(postgres.connection, database);
  } finally {
    await database.end();
    await postgres.close();
    stayOnCoresTo(LAST_CORE);
  }
}

/** A query runs on after its client has gone. */
export const endOtherQueries = (database: pg.Client) =>
  database.query(
    `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`,
  );
