import { setTimeout as delay } from 'node:timers/promises';
import { RedisConnection } from '../../../../shared/library/stores/redis/connection.ts';
import { redisAddressOf } from '../../../../shared/library/stores/redis/url-link.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { redisInfo } from '../../../../shared/system/redis-info.ts';

const BATCH = 250;
/** Between batches, so that the survey sends under 25,000 commands a second. */
const PAUSE_MS = 10;

export interface Server {
  address: string;
  /** Empty if the user may not run INFO. */
  info: Record<string, string>;
}

export interface Survey {
  address: string;
  /** The one that the URL names, or each primary of its Cluster. */
  servers: Server[];
  /** In the database that the URL names. */
  totalKeys: number;
  isComplete: boolean;
  /** Of each sampled key with a TTL, counted from the start of the survey. */
  expiries: { key: string; inMs: number }[];
  withoutTtl: string[];
  /** Keys that went, or moved to another node, between SCAN and PTTL. */
  vanished: number;
  /** Keys that the user may not read. */
  forbidden: number;
  startedAt: number;
  otherDatabases: string[];
  /** The keys in those, if the URL named no database. */
  keysElsewhere: number;
  /** Parts that could not be looked at, as sentences. */
  unseen: string[];
}

const isForbidden = (error: Error) => /NOPERM|unknown command/.test(error.message);

/** Sends only INFO, SCAN, PTTL and CLUSTER NODES. None of them writes, or counts as a use of a key for eviction. */
export async function surveyRedis(url: string, maxKeys: number, onProgress: (keys: number) => void): Promise<Survey> {
  const survey: Survey = {
    address: redisAddressOf(url),
    servers: [],
    totalKeys: 0,
    isComplete: true,
    expiries: [],
    withoutTtl: [],
    vanished: 0,
    forbidden: 0,
    startedAt: Date.now(),
    otherDatabases: [],
    keysElsewhere: 0,
    unseen: [],
  };
  const urls = await withRedis(url, (redis) => primariesOf(redis, url, survey));
  for (const primary of urls) {
    const surveying = withRedis(primary, (redis) =>
      surveyServer(redis, primary, Math.ceil(maxKeys / urls.length), survey, onProgress),
    );
    if (urls.length === 1) await surveying;
    else
      await surveying.catch((error: Error) => survey.unseen.push(`One primary could not be checked: ${error.message}`));
  }
  return survey;
}

async function withRedis<T>(url: string, use: (redis: RedisConnection) => Promise<T>): Promise<T> {
  const redis = new RedisConnection(url, { timeoutMs: 5000 });
  return use(redis).finally(() => redis.close());
}

function infoOf(redis: RedisConnection): Promise<Server['info']> {
  return redisInfo(redis, 'default').catch((error) => (isForbidden(error) ? {} : Promise.reject(error)));
}

async function primariesOf(redis: RedisConnection, url: string, { unseen }: Survey): Promise<string[]> {
  const { cluster_enabled, redis_version } = await infoOf(redis);
  if (redis_version && cluster_enabled !== '1') return [url];
  const listed = await redis.command<Buffer>('CLUSTER', 'NODES').catch((error: Error) => {
    if (cluster_enabled === '1') unseen.push(`The Cluster's other nodes could not be checked: ${error.message}`);
  });
  if (!listed) return [url];
  // A line has an id, ip:port@bus,hostname, flags, four more fields, a link's state, and the slots that it serves.
  const primaries = String(listed)
    .split('\n')
    .map((line) => line.split(' '))
    .filter((fields) => fields[2]?.includes('master') && fields.length > 8);
  return primaries.map(([, address = '', flags]) => {
    if (flags?.includes('myself')) return url;
    const [, ip = '', port = '', name] = /^(.*):(\d+)@\d+(?:,([^,]+))?/.exec(address) ?? [];
    return Object.assign(new URL(url), { hostname: name ?? (ip.includes(':') ? `[${ip}]` : ip), port }).href;
  });
}

async function surveyServer(
  redis: RedisConnection,
  url: string,
  maxKeys: number,
  survey: Survey,
  onProgress: (keys: number) => void,
): Promise<void> {
  const info = await infoOf(redis);
  const named = new URL(url).pathname.slice(1);
  const database = `db${Number(named)}`;
  const keysIn = (name: string) => Number(/keys=(\d+)/.exec(info[name] ?? '')?.[1] ?? 0);
  const others = Object.keys(info).filter((name) => /^db\d+$/.test(name) && name !== database);
  survey.servers.push({ address: redisAddressOf(url), info });
  survey.otherDatabases.push(...others);
  if (!named) survey.keysElsewhere += sum(others.map(keysIn));

  // SCAN may return a key twice.
  const seen = new Set<string>();
  let [cursor, isComplete] = ['0', false];
  // It may also return nothing many times over, so the rounds are bounded as well as the keys.
  for (let round = 0; !isComplete && seen.size < maxKeys && round < 100 + (10 * maxKeys) / BATCH; round++) {
    const [next, batch] = await redis.command<[Buffer, Buffer[]]>('SCAN', cursor, 'COUNT', BATCH);
    const fresh = batch.filter((key) => !seen.has(key.toString('latin1')));
    const taken = fresh.slice(0, maxKeys - seen.size);
    for (const key of taken) seen.add(key.toString('latin1'));
    await Promise.all(taken.map((key) => lookAt(redis, key, survey)));
    cursor = String(next);
    isComplete = cursor === '0' && taken.length === fresh.length;
    onProgress(survey.expiries.length + survey.withoutTtl.length);
    await delay(PAUSE_MS);
  }
  survey.isComplete &&= isComplete;
  survey.totalKeys += keysIn(database) || seen.size;
}

async function lookAt(redis: RedisConnection, bytes: Buffer, survey: Survey): Promise<void> {
  try {
    const [key, ttl] = [bytes.toString('utf8', 0, 120), await redis.command<number>('PTTL', bytes)];
    if (ttl >= 0) survey.expiries.push({ key, inMs: Date.now() - survey.startedAt + ttl });
    else if (ttl === -1) survey.withoutTtl.push(key);
    else survey.vanished++;
  } catch (error) {
    if (isForbidden(error as Error)) survey.forbidden++;
    else if (/\b(MOVED|ASK) \d/.test((error as Error).message)) survey.vanished++;
    else throw error;
  }
}
