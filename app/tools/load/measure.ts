import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { Waits } from '../../../shared/engine/waits.ts';
import { sum, times } from '../../../shared/stats/numbers.ts';
import { checkedBusyMs } from '../../lab/busy-time.ts';
import { stateReply, summaryReply } from '../../lab/schemas.ts';
import { type BurstVariantName, burstVariants } from '../../lab/variants.ts';
import { httpGet, keptConnection, NoAnswerError } from '../http-client.ts';
import { LabClient } from './lab-client.ts';

/** Unpaced, the few connections that got an answer would bury those that still wait under thousands of hits. */
const PACE_MS = 100;
const GRACE_MS = 10_000;

export interface LoadPlan {
  urls: string[];
  /** To each server. */
  connections: number;
  cost: number;
  /** 0 sends one wave: a single request on each connection. */
  duration: number;
}

export interface LoadResult {
  variant: BurstVariantName;
  requests: number;
  errors: number;
  p50_ms: number;
  p99_ms: number;
  max_ms: number;
  origin_computations: number;
  stampede_depth: number;
  coalesced_waiters: number;
}

/** Sends real HTTP requests at one cold key, in a lab of its own, and reads back what the lab counted. */
export async function measure(plan: LoadPlan, variant: BurstVariantName, onReply: () => void): Promise<LoadResult> {
  const labName = `load-${randomUUID()}`;
  const labs = plan.urls.map((url) => new LabClient(url, labName));
  const patienceMs = (await worstBacklogMs(plan, variant, labs)) + GRACE_MS;
  const waits = new Waits();
  let errors = 0;
  let silence: NoAnswerError | undefined;

  /** A request that is open when the time is up is waited for: those are the slowest. */
  async function keepAsking(url: string, until: number): Promise<void> {
    const connection = keptConnection(url);
    for (let sentAt = performance.now(); !silence; sentAt = performance.now()) {
      const reply = await httpGet(url, patienceMs, { agent: connection }).catch((error) => {
        if (error instanceof NoAnswerError) silence = error;
      });
      waits.record(performance.now() - sentAt);
      if (reply?.status !== 200) errors++;
      onReply();
      const nextAt = Math.max(performance.now(), sentAt + PACE_MS);
      if (nextAt >= until) break;
      await delay(nextAt - performance.now());
    }
    connection.destroy();
  }

  const until = performance.now() + plan.duration;
  const urls = labs.map((lab) =>
    lab.url(`cache-${variant}`, { key: 'hot', concurrency: '1', cost: String(plan.cost) }),
  );
  await Promise.all(times(plan.connections * urls.length, (at) => keepAsking(urls[at % urls.length] as string, until)));
  if (silence) throw silence;

  const summaries = await Promise.all(labs.map((lab) => lab.get('diagnostics/summary', summaryReply)));
  await Promise.all(labs.map((lab) => lab.get('reset-lab', z.object({}))));
  const counted = summaries.map((summary) => summary.variants[variant]);
  return {
    variant,
    requests: waits.count,
    errors,
    p50_ms: Math.round(waits.percentileMs(50)),
    p99_ms: Math.round(waits.percentileMs(99)),
    max_ms: Math.round(waits.maxMs),
    origin_computations: sum(summaries.map((summary) => summary.origin_total_computations)),
    stampede_depth: Math.max(...counted.map((totals) => totals?.max_stampede_depth ?? 0)),
    coalesced_waiters: sum(counted.map((totals) => totals?.coalesced_waiters ?? 0)),
  };
}

/** How long the last request waits on a cold key. Past its limit a lab sheds, which would hide the stampede. */
async function worstBacklogMs(
  { connections, cost }: LoadPlan,
  variant: BurstVariantName,
  labs: LabClient[],
): Promise<number> {
  const states = await Promise.all(labs.map((lab) => lab.get('cache/state', stateReply)));
  const pool = Math.min(...states.map((state) => state.pool));
  return checkedBusyMs(
    { concurrency: connections, cost, pool, demand: burstVariants[variant].demand, under: variant },
    'connections',
  );
}
