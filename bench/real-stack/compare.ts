import { planChoices } from '../../shared/engine/plan.ts';
import type { Metrics } from '../../shared/engine/report.ts';
import { runJob, runPlan } from '../../shared/engine/run.ts';
import { fileCase } from '../../shared/model/scenario/file-case.ts';
import type { WrittenScenario } from '../../shared/model/scenario/schema.ts';
import { formatNumber, formatDuration as time } from '../../shared/stats/format.ts';
import { percentile } from '../../shared/stats/numbers.ts';
import type { Bench, Figure } from '../bench.ts';
import { type Defences, realRun, STACK } from './real-run.ts';

const SEEDS = [1, 2, 3, 4, 5, 6, 7];

function scenarioOf({ coalesces, retries }: Defences): WrittenScenario {
  const { rps, keys, skew, replicas, pool } = STACK;
  return {
    duration: time(STACK.durationMs),
    traffic: {
      api: { rps, keys, skew, cost: time(STACK.costMs), timeout: time(STACK.timeoutMs), retry: { times: retries } },
    },
    app: { replicas, pool },
    shared_cache: { ttl: time(STACK.ttlMs), start: 'together', coalesce: coalesces ? 'replica' : 'none' },
    origin: { pool: 100 },
    events: [{ at: time(STACK.flushAtMs), do: 'flush' }],
  };
}

async function simulate(scenario: WrittenScenario, seed: number): Promise<Metrics> {
  const declared = fileCase(scenario);
  const plan = planChoices(declared, [{ params: scenario, written: {} }], {
    seed,
    seeds: 1,
    clock: 'virtual',
    interval: 0,
  });
  const [report] = await runPlan(declared, plan, (job) => runJob(declared, job));
  return report?.variants[0]?.metrics ?? {};
}

function beside(what: string, real: number, simulated: number[]): Figure {
  const median = percentile(simulated, 50);
  const range = [Math.min(...simulated), Math.max(...simulated)].map(formatNumber).join(' to ');
  return {
    what,
    result: `real ${formatNumber(real)}, simulated ${formatNumber(median)} (${range}): ${(100 * (real / median - 1)).toFixed(1)}%`,
    target: 'within 10% of the median',
    met: Math.abs(real - median) <= 0.1 * median,
  };
}

/** The prediction beside reality: real Node processes, Redis and PostgreSQL, and the same system as a scenario. */
export const run: Bench = async () => {
  const figures: Figure[] = [];
  for (const retries of [0, 2]) {
    for (const coalesces of [false, true]) {
      const real = await realRun({ coalesces, retries });
      const simulated: Metrics[] = [];
      for (const seed of SEEDS) simulated.push(await simulate(scenarioOf({ coalesces, retries }), seed));
      const of = (metric: string) => simulated.map((metrics) => Number(metrics[metric]));
      const name = `${coalesces ? 'single-flight' : 'no defence'}, ${retries} retries`;
      figures.push(
        beside(`${name}: failed`, real.failed, of('failed')),
        beside(`${name}: queries`, real.queries, of('origin_computations')),
      );
    }
  }
  return figures;
};
