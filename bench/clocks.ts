import { Runner } from '../app/tools/runs/runner.ts';
import { cases } from '../cases/index.ts';
import type { Case } from '../shared/engine/case.ts';
import { planRun } from '../shared/engine/plan.ts';
import type { VariantResult } from '../shared/engine/report.ts';
import type { Bench, Figure } from './bench.ts';

const RANDOM = 'random by nature';
const COLLAPSES = 'collapses';

/** Variants in which a millisecond's difference changes what happens next. */
const LEFT_OUT: Record<string, string> = {
  'hot-key xfetch': RANDOM,
  'penetration naive': COLLAPSES,
  'cache-crash naive': COLLAPSES,
  'cache-crash breaker': COLLAPSES,
  'cascade undefended': COLLAPSES,
  'cascade singleflight': COLLAPSES,
  'cascade jitter': COLLAPSES,
  'cascade bloom': COLLAPSES,
  'cascade breaker': COLLAPSES,
  'retry-storm exponential-jitter': RANDOM,
  'retry-storm full-jitter': RANDOM,
  contention: RANDOM,
  'load-shedding unbounded': COLLAPSES,
  'reconnect all-at-once': COLLAPSES,
  'hot-shard hashed': COLLAPSES,
};

/** Each query draws its cost, so a small change of order gives another peak. Only their computations are compared. */
const RANDOM_DEPTH = ['write-policy', 'cache-tiers'];

const agree = (virtual: number, live: number) => Math.abs(live - virtual) <= Math.max(2, 0.1 * virtual);

/** A machine that stalls for a moment bunches arrivals up, and that shows in a live run's depth. */
const TRIES = 3;

function compare(declared: Case, virtual: VariantResult, live: VariantResult): Figure {
  const pair = (metric: string) => [Number(virtual.metrics[metric]), Number(live.metrics[metric])] as const;
  const [computations, depth] = [pair('origin_computations'), pair('stampede_depth')];
  const comparesDepth = !RANDOM_DEPTH.includes(declared.id);
  return {
    what: `${declared.id} ${virtual.variant}`,
    result: `computations ${computations.join(' / ')}, depth ${depth.join(' / ')}`,
    target: `virtual / live within 10% or 2${comparesDepth ? '' : `; depth ${RANDOM}`}`,
    met: agree(...computations) && (!comparesDepth || agree(...depth)),
  };
}

/** With default parameters, do the two clocks tell the same story? */
export const run: Bench = async () => {
  const runner = new Runner();
  const figures: Figure[] = [];
  for (const declared of cases.filter(({ liveOnly }) => !liveOnly)) {
    const reasonAgainst = (name: string) => LEFT_OUT[`${declared.id} ${name}`] ?? LEFT_OUT[declared.id];
    const names = Object.keys(declared.variants);
    const compared = names.filter((name) => !reasonAgainst(name));
    const resultsOn = async (clock: string, variants: string[]) =>
      variants.length === 0
        ? []
        : ((await runner.run(planRun(declared, { variant: variants.join(), clock })))[0]?.variants ?? []);
    const [virtual, live] = [await resultsOn('virtual', compared), await resultsOn('live', compared)];

    for (const [index, expected] of virtual.entries()) {
      let figure = compare(declared, expected, live[index] as VariantResult);
      for (let attempt = 2; !figure.met && attempt <= TRIES; attempt++) {
        const [alone] = await resultsOn('live', [expected.variant]);
        figure = compare(declared, expected, alone as VariantResult);
        figure.result += ` (try ${attempt})`;
      }
      figures.push(figure);
    }
    for (const name of names.filter(reasonAgainst)) {
      figures.push({ what: `${declared.id} ${name}`, result: `left out: ${reasonAgainst(name)}` });
    }
  }
  await runner.close();
  return figures;
};
