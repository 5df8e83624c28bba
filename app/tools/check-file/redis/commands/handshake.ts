import { OK, type Reply, RespError, Status } from '../resp.ts';
import { type Commands, command } from './command.ts';

const VERSION = '7.0.0';
const LAST_SLOT = 16_383;

const accepted = (arity: number) => command('session', arity, () => OK);

/** What a client sends to set up a connection and to keep it alive. Any password will do. */
export const handshake: Commands = {
  HELLO: command('session', -1, ({ session }, protocol = String(session.protocol)) => {
    session.protocol = protocol === '3' ? 3 : 2;
    const facts = { server: 'redis', version: VERSION, proto: session.protocol, id: 1, role: 'master', modules: [] };
    return new Map<string, Reply>(Object.entries(facts));
  }),
  AUTH: accepted(-2),
  QUIT: accepted(-1),
  READONLY: accepted(1),
  SELECT: command('session', 2, ({ session }, database) => {
    session.database = database;
    return OK;
  }),
  PING: command('session', -1, ({ session }, text?: string) =>
    session.isOnlyListening ? ['pong', text ?? ''] : (text ?? new Status('PONG')),
  ),
  ECHO: command('session', 2, (_context, text) => text),
  INFO: command('session', -1, () => `# Server\r\nredis_version:${VERSION}\r\nloading:0\r\nrole:master\r\n`),
  'CLIENT SETINFO': accepted(4),
  'CLIENT SETNAME': accepted(3),
  // Clients offer this to every server, and expect most to refuse it.
  'CLIENT MAINT_NOTIFICATIONS': command(
    'session',
    -2,
    (_context, name) => new RespError(`ERR unknown subcommand '${name}'`),
  ),
  // To a Cluster client, this is a cluster of one node.
  'CLUSTER SLOTS': command('session', 2, () => [[0, LAST_SLOT, ['127.0.0.1', 6379, 'simulated']]]),
  'CLUSTER INFO': command('session', 2, () => 'cluster_state:ok\r\n'),
};
