import { bestDefenceOf } from '../../app/tools/advise/advice-text.ts';
import { advise } from '../../app/tools/advise/advise.ts';
import { Trials } from '../../app/tools/advise/trials.ts';
import { Runner } from '../../app/tools/runs/runner.ts';
import { planScenario } from '../../app/tools/scenarios/plan-scenario.ts';
import { MINUTE_MS } from '../../shared/stats/duration.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import type { Figure } from '../bench.ts';
import { realRun } from './real-run.ts';
import { type SetUp, scenarioOf } from './set-ups.ts';

const TARGET = 0.99;

const percent = (share = 0) => `${formatNumber(100 * share)}%`;

function adviceFor(setUp: SetUp) {
  const { plan } = planScenario(JSON.stringify(scenarioOf(setUp)), {});
  const runner = new Runner();
  const trials = new Trials(
    plan,
    (each) => runner.run(each),
    () => {},
  );
  return advise(trials).finally(() => runner.close());
}

/** All its failures count against one minute, so the real worst minute is no worse than this. */
async function realSuccessRate(setUp: SetUp): Promise<number> {
  const { counts } = await realRun({ ...setUp, durationMs: MINUTE_MS });
  return 1 - counts.failed / ((setUp.rps * MINUTE_MS) / 1000);
}

/** Asks for advice on a stack, and runs that stack for real: as it is, and with the lines of code that the advice gives. */
export async function followAdvice(setUp: SetUp): Promise<Figure[]> {
  const advice = await adviceFor(setUp);
  const best = bestDefenceOf(advice);
  if (advice.meets !== false || !best?.meets) throw new Error(`The advice for ${setUp.name} has no fix to try`);
  const advised = best.settings.map(({ code }) => code);
  console.log([`Advised for ${setUp.name}: ${best.label}`, ...advised].join('\n  '));

  const [before, after] = [await realSuccessRate(setUp), await realSuccessRate({ ...setUp, advised })];
  const compared = (real: number, { metrics }: Pick<typeof advice, 'metrics'>) =>
    `real ${percent(real)}, predicted ${percent(metrics.worst_minute_success_rate ?? undefined)}`;
  return [
    { what: `advice for ${setUp.name}`, result: 'requests that succeed in the worst minute' },
    { what: '  as it is', result: compared(before, advice), target: `below ${percent(TARGET)}`, met: before < TARGET },
    {
      what: `  with ${best.label}`,
      result: compared(after, best),
      target: `at least ${percent(TARGET)}`,
      met: after >= TARGET,
    },
  ];
}
