import { setTimeout as delay } from 'node:timers/promises';
import { RedisConnection } from '../../../../shared/library/stores/redis/connection.ts';
import { addressOf } from '../../../../shared/library/stores/redis/url-link.ts';
import { redisInfo } from '../../../../shared/system/redis-info.ts';

const BATCH = 250;
/** Between batches, so that the survey sends under 25,000 commands a second. */
const PAUSE_MS = 10;

export interface Survey {
  address: string;
  /** In the database that the URL names. */
  totalKeys: number;
  isComplete: boolean;
  /** Of each sampled key with a TTL, counted from the start of the survey. */
  expiries: { key: string; inMs: number }[];
  withoutTtl: string[];
  /** Keys that went between SCAN and PTTL. */
  vanished: number;
  startedAt: number;
  info: Record<string, string>;
  otherDatabases: string[];
}

/** Sends only INFO, SCAN and PTTL. None of them writes, or counts as a use of a key for eviction. */
export async function surveyRedis(url: string, maxKeys: number, onProgress: (keys: number) => void): Promise<Survey> {
  const redis = new RedisConnection(url, { timeoutMs: 5000 });
  try {
    const info = await redisInfo(redis, 'default');
    const database = `db${Number(new URL(url).pathname.slice(1))}`;
    const survey: Survey = {
      address: addressOf(url),
      totalKeys: Number(/keys=(\d+)/.exec(info[database] ?? '')?.[1] ?? 0),
      isComplete: false,
      expiries: [],
      withoutTtl: [],
      vanished: 0,
      startedAt: Date.now(),
      info,
      otherDatabases: Object.keys(info).filter((name) => /^db\d+$/.test(name) && name !== database),
    };
    // SCAN may return a key twice.
    const seen = new Set<string>();
    let cursor = '0';
    // It may also return nothing many times over, so the rounds are bounded as well as the keys.
    for (let round = 0; !survey.isComplete && seen.size < maxKeys && round < 100 + (10 * maxKeys) / BATCH; round++) {
      const [next, batch] = await redis.command<[Buffer, Buffer[]]>('SCAN', cursor, 'COUNT', BATCH);
      const fresh = batch.filter((key) => !seen.has(key.toString('latin1')));
      const taken = fresh.slice(0, maxKeys - seen.size);
      const ttls = await Promise.all(taken.map((key) => redis.command<number>('PTTL', key)));
      const elapsedMs = Date.now() - survey.startedAt;
      for (const [index, bytes] of taken.entries()) {
        const [key, ttl] = [bytes.toString('utf8', 0, 120), ttls[index] as number];
        seen.add(bytes.toString('latin1'));
        if (ttl >= 0) survey.expiries.push({ key, inMs: elapsedMs + ttl });
        else if (ttl === -1) survey.withoutTtl.push(key);
        else survey.vanished++;
      }
      cursor = String(next);
      survey.isComplete = cursor === '0' && taken.length === fresh.length;
      onProgress(seen.size);
      await delay(PAUSE_MS);
    }
    return survey;
  } finally {
    redis.close();
  }
}
