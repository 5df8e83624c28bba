import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { sum } from '../../../shared/stats/numbers.ts';
import { checkedBusyMs } from '../../lab/busy-time.ts';
import { stateReply, summaryReply } from '../../lab/schemas.ts';
import { type BurstVariantName, burstVariants } from '../../lab/variants.ts';
import { LabClient } from './lab-client.ts';
import { type HttpLoad, sendLoad } from './send-load.ts';

const GRACE_MS = 10_000;

export interface LoadPlan extends Omit<HttpLoad, 'timeoutMs'> {
  cost: number;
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
  const timeoutMs = (await worstBacklogMs(plan, variant, labs)) + GRACE_MS;
  const urls = labs.map((lab) =>
    lab.url(`cache-${variant}`, { key: 'hot', concurrency: '1', cost: String(plan.cost) }),
  );
  const { waits, errors } = await sendLoad({ ...plan, urls, timeoutMs }, onReply);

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

/** How long the last request waits on a cold key. Beyond its limit a lab sheds load, which would hide the stampede. */
async function worstBacklogMs(
  { connections, cost }: LoadPlan,
  variant: BurstVariantName,
  labs: LabClient[],
): Promise<number> {
  const states = await Promise.all(labs.map((lab) => lab.get('cache/state', stateReply)));
  const pool = Math.min(...states.map((state) => state.pool));
  return checkedBusyMs(
    { concurrency: connections, cost, pool, demand: burstVariants[variant].demand, variantLabel: variant },
    'connections',
  );
}
