import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import autocannon from 'autocannon';
import { z } from 'zod';
import { sum } from '../../../shared/stats/numbers.ts';
import { checkedBusyMs } from '../../lab/busy-time.ts';
import { stateReply, summaryReply } from '../../lab/schemas.ts';
import { type BurstVariantName, burstVariants } from '../../lab/variants.ts';
import { LabClient } from './lab-client.ts';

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
  const backlogMs = await worstBacklogMs(plan, variant, labs);
  const connections = plan.connections * labs.length;
  const query = { key: 'hot', concurrency: '1', cost: String(plan.cost) };

  const sent = await new Promise<autocannon.Result>((resolve, reject) => {
    const options = {
      // autocannon deals its connections out over a list of URLs, though its types know only one.
      url: labs.map((lab) => lab.url(`cache-${variant}`, query)) as unknown as string,
      connections,
      ...(plan.duration > 0 ? { duration: plan.duration / 1000 } : { amount: connections }),
      timeout: Math.ceil(backlogMs / 1000) + 10,
      // It looks whether it has finished once per sample.
      sampleInt: 50,
    };
    autocannon(options, (error, result) => (error ? reject(error) : resolve(result))).on('response', onReply);
  });

  const summaries = await Promise.all(labs.map((lab) => settledSummary(lab, backlogMs)));
  await Promise.all(labs.map((lab) => lab.get('reset-lab', z.object({}))));
  const counted = summaries.map((summary) => summary.variants[variant]);
  return {
    variant,
    requests: sent.requests.total + sent.errors,
    errors: sent.errors + sent.non2xx,
    p50_ms: sent.latency.p50,
    p99_ms: sent.latency.p99,
    max_ms: sent.latency.max,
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

/** A sustained run ends with requests still at the origin, and the summary counts only those that have ended. */
async function settledSummary(lab: LabClient, backlogMs: number) {
  const giveUpAt = performance.now() + backlogMs + 5000;
  const isBusy = async () => (await lab.get('cache/state', stateReply)).inflight_keys.length > 0;
  while ((await isBusy()) && performance.now() < giveUpAt) await delay(100);
  return lab.get('diagnostics/summary', summaryReply);
}
