import { RedisConnection } from '../../shared/library/stores/redis/index.ts';
import { times } from '../../shared/stats/numbers.ts';
import { type RedisServer, startRedis } from '../../shared/system/redis-server.ts';

/** Redis servers of the bench's own. The key /n lives on server n modulo their count, as the application expects. */
export async function startShards(count: number) {
  const servers: RedisServer[] = [];
  for (let shard = 0; shard < count; shard++) servers.push(await startRedis());
  const connections = servers.map(({ url }) => new RedisConnection(url));
  const [first] = servers as [RedisServer];
  return {
    urls: servers.map(({ url }) => url),
    fill: (keys: number) =>
      Promise.all(times(keys, (id) => connections[id % count]?.command('SET', `/${id}`, 'value'))),
    flush: () => Promise.all(connections.map((redis) => redis.command('FLUSHALL'))),
    killFirst: () => first.close(),
    async restartFirst() {
      servers[0] = await startRedis({ port: first.port });
    },
    close() {
      for (const redis of connections) redis.close();
      return Promise.all(servers.map((server) => server.close()));
    },
  };
}
