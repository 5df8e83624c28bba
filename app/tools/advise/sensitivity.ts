import { combined } from '../../../shared/model/scenario/patch.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { cachesOf } from '../../../shared/model/stages/cache/config.ts';
import { mayRefuse } from '../../../shared/model/stages/refusals.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import type { Sensitivity, Variation } from './advice.ts';
import { type ScaledInput, scaled } from './scaling.ts';
import { withSharedCores } from './shared-cores.ts';
import { judgeQuickly } from './shortcuts.ts';
import type { Trial, Trials } from './trials.ts';

/** Inputs are assumed to be wrong by up to 30%. If that flips the verdict, the smaller errors are tried too. */
const ERRORS_PERCENT = { most: 30, smaller: [10, 20] };

/** Above this, each variation takes seconds, so they stop once one has flipped the verdict. */
const MANY_REQUESTS = 1_000_000;

/** How to say that an input is higher, and lower. */
const WORDS: Record<ScaledInput, [higher: string, lower: string]> = {
  cost: ['queries are % slower', 'queries are % quicker'],
  traffic: ['traffic is % higher', 'traffic is % lower'],
  keys: ['there are % more keys', 'there are % fewer keys'],
  skew: ['the skew is % higher', 'the skew is % lower'],
};

/** A run with no verdict does not overturn a no, but it does overturn a yes. */
export const flips = (verdict: boolean | null, { meets }: Variation) => (verdict ? !meets : meets === true);

/** Changes whether clients retry a rejected request, if that could flip the verdict. */
function otherRefusals(scenario: Scenario, shouldRetry: boolean): object | undefined {
  const traffics = Object.entries(scenario.traffic).filter(
    ([, { retry }]) => retry?.times && retry.refusals !== shouldRetry,
  );
  if (traffics.length === 0 || !mayRefuse(scenario)) return undefined;
  return { traffic: Object.fromEntries(traffics.map(([name]) => [name, { retry: { refusals: shouldRetry } }])) };
}

/** Varies each uncertain input of a whole run, and its seed, in the direction that could flip its verdict. */
export async function sensitivityOf(
  trials: Trials,
  trial: Trial,
  { variesCores, all }: { variesCores: boolean; all: boolean },
): Promise<Sensitivity> {
  const { meets, scenario, written } = trial;

  async function vary(
    input: Variation['input'],
    change: string,
    changes?: object,
    seed?: number,
  ): Promise<Variation[]> {
    const varied = changes && (await judgeQuickly(trials, trial, combined(trial.changes, changes), seed));
    if (!varied) return [];
    const { duration } = varied.scenario;
    const length = duration > scenario.duration ? ` (in a run of ${formatDuration(duration)})` : '';
    return [{ input, change: change + length, meets: varied.meets, patch: varied.patch, seed: varied.report.seed }];
  }

  async function scale(input: ScaledInput, sign: 1 | -1): Promise<Variation[]> {
    const by = (percent: number) =>
      vary(
        input,
        WORDS[input][sign > 0 ? 0 : 1].replace('%', `${percent}%`),
        scaled(written, input, 1 + (sign * percent) / 100),
      );
    const isFlipped = (variations: Variation[]) => variations.some((variation) => flips(meets, variation));
    const [most, smaller] = [await by(ERRORS_PERCENT.most), [] as Variation[]];
    for (const percent of ERRORS_PERCENT.smaller)
      if (isFlipped(most) && !isFlipped(smaller)) smaller.push(...(await by(percent)));
    return [...smaller, ...most];
  }

  const harder = meets ? 1 : -1;
  const otherSeed = (trials.plan.seed + trials.plan.seeds) % 2 ** 32;
  const hasCache = cachesOf(scenario).length > 0;
  const groups = [
    [() => scale('cost', harder), () => vary('seed', `the seed is ${otherSeed}`, {}, otherSeed)],
    [
      () => scale('traffic', harder),
      // More keys mean more misses, and fewer mean bigger herds. The same goes for the skew, so both ways are tried.
      ...(hasCache ? ([1, -1] as const).flatMap((sign) => [() => scale('keys', sign), () => scale('skew', sign)]) : []),
      () =>
        vary(
          'refusals',
          `clients ${meets ? 'retry' : 'do not retry'} rejected requests`,
          otherRefusals(scenario, Boolean(meets)),
        ),
      () => vary('cores', 'queries slow each other down', variesCores ? withSharedCores(scenario) : undefined),
    ],
  ];
  const sensitivity: Variation[] = [];
  const isFragile = () => sensitivity.some((variation) => flips(meets, variation));
  for (const group of groups) {
    if (isFragile() && !all && (trial.result.metrics.requests ?? 0) > MANY_REQUESTS) break;
    sensitivity.push(...(await Promise.all(group.map((start) => start()))).flat());
  }
  return { sensitivity, fragile: isFragile() };
}
