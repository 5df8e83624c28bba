import dns from 'node:dns';
import fs from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import type { RedisClientName } from '../environment.ts';
import type { SimulatedRedis } from '../redis/simulated-redis.ts';

type Call = (...args: never[]) => unknown;

const LOOPBACK = { address: '127.0.0.1', family: 4 };

/** By the path of the code that made the call. A package may be installed under another name, such as ioredis6. */
function clientThatCalled(call: Call): RedisClientName | undefined {
  const holder = { stack: '' };
  Error.captureStackTrace(holder, call);
  const [, frame = ''] = holder.stack.split('\n');
  if (/node_modules[\\/]io(redis|valkey)/.test(frame)) return 'ioredis';
  return /node_modules[\\/]@(redis|valkey)[\\/]client/.test(frame) ? 'node-redis' : undefined;
}

function divert(owner: object, name: string, instead: (client: RedisClientName, args: unknown[]) => unknown): void {
  const calls = owner as Record<string, Call>;
  const usual = calls[name] as Call;
  calls[name] = function diverted(this: unknown, ...args) {
    const client = clientThatCalled(diverted);
    return client ? instead(client, args) : usual.apply(this, args);
  };
}

/** Leads the connections of Redis clients to the simulated Redis. Those of any other code stay as they were. */
export function divertRedisClients(redis: SimulatedRedis): void {
  const connect = (client: RedisClientName) => redis.connect(client);
  for (const name of ['connect', 'createConnection']) divert(net, name, connect);
  divert(tls, 'connect', connect);
  // ioredis reads its own package.json as it connects, to tell Redis its version.
  divert(fs.promises, 'readFile', async (_client, [path]) => fs.readFileSync(path as string, 'utf8'));
  divert(dns.promises, 'lookup', async () => LOOPBACK);
  divert(dns, 'lookup', (_client, args) =>
    process.nextTick(args.at(-1) as Call, null, LOOPBACK.address, LOOPBACK.family),
  );
}
