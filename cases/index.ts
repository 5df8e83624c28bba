import type { Case } from '../shared/engine/case.ts';
import { cacheCrash } from './cache-crash/case.ts';
import { cacheTiers } from './cache-tiers/case.ts';
import { cascade } from './cascade/case.ts';
import { contention } from './contention/case.ts';
import { cron } from './cron/case.ts';
import { eviction } from './eviction/case.ts';
import { hotKey } from './hot-key/case.ts';
import { hotShard } from './hot-shard/case.ts';
import { loadShedding } from './load-shedding/case.ts';
import { massExpiry } from './mass-expiry/case.ts';
import { onCall } from './on-call/case.ts';
import { penetration } from './penetration/case.ts';
import { poolSize } from './pool-size/case.ts';
import { primitives } from './primitives/case.ts';
import { reconnect } from './reconnect/case.ts';
import { redisEviction } from './redis-eviction/case.ts';
import { replicasCase } from './replicas/case.ts';
import { retryStorm } from './retry-storm/case.ts';
import { spike } from './spike/case.ts';
import { writePolicy } from './write-policy/case.ts';

/** Every case, in the order in which to meet them. */
export const cases: readonly Case[] = [
  hotKey,
  massExpiry,
  penetration,
  cacheCrash,
  cascade,
  poolSize,
  spike,
  retryStorm,
  contention,
  loadShedding,
  onCall,
  cron,
  reconnect,
  replicasCase,
  primitives,
  writePolicy,
  cacheTiers,
  hotShard,
  eviction,
  redisEviction,
];

export function caseById(id: string): Case {
  const found = cases.find((declared) => declared.id === id);
  if (!found) throw new Error(`No case is registered as ${id}`);
  return found;
}
