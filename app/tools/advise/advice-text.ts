import { isByMinute } from '../../../shared/engine/metric-name.ts';
import { formatMetric } from '../../../shared/engine/metrics.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { and, formatNumber, plural } from '../../../shared/stats/format.ts';
import type { Advice, AdvisedDefence, Answers, TrialOutcome } from './advice.ts';

// The text that the terminal and the pages have in common.

export const QUESTIONS: Answers = {
  survival: 'Does it survive?',
  confidence: 'How sure is that?',
  headroom: 'How much traffic can it take?',
  defence: 'What should ship first?',
};

export const LEAVES_OUT = [
  "the replicas' own CPU and memory",
  'the network',
  'locks and disks in the database',
  'autoscalers',
  'what users do when a page fails',
];

/** How many defences are shown. They are simulated in full even in a big scenario. */
export const BEST_FEW = 3;

/** Those of the answers that are known, in order. */
export function questionsAndAnswers(answers: Partial<Answers>): [string, string][] {
  return Object.entries(QUESTIONS).flatMap(([key, question]) => {
    const answer = answers[key as keyof Answers];
    return answer ? [[question, answer]] : [];
  });
}

/** The defence to build, if any helps. */
export const bestDefenceOf = ({ defences: [best] }: Advice) => (best?.helps ? best : undefined);

/** The defences that get a row: the best few that help, or all that have figures. */
export function listedDefences({ defences }: Advice, all: boolean): AdvisedDefence[] {
  return all ? defences.filter(({ dropped }) => !dropped) : defences.filter(({ helps }) => helps).slice(0, BEST_FEW);
}

/** Names the defences that have no row, with one sentence for each reason. */
export function unlistedDefences(advice: Advice, listed: AdvisedDefence[]): string {
  const reasonOf = ({ dropped, meets, helps }: AdvisedDefence) => {
    if (dropped)
      return meets === false
        ? 'A short run showed that these are not enough'
        : 'These did less well in a short run, and were not simulated in full';
    if (meets === null) return 'The runs could not tell whether these are enough';
    return meets
      ? 'These also meet the targets'
      : helps
        ? 'These help less, and miss the targets'
        : 'These change little, or make it worse';
  };
  const others = advice.defences.filter((defence) => !listed.includes(defence));
  return Array.from(new Set(others.map(reasonOf)), (reason) => {
    const names = others.filter((defence) => reasonOf(defence) === reason).map((defence) => defence.names.join(' + '));
    return `${reason}: ${and.format(names)}.`;
  }).join(' ');
}

/** The variant as it is, and then each defence. Any other metric that one of them missed has a column. */
export function adviceTable(advice: Advice, defences: AdvisedDefence[]): { head: string[]; rows: string[][] } {
  const usual = { success_rate: 'success rate', worst: 'worst minute', p99_wait_ms: 'p99 wait', rejected: 'rejected' };
  const missed = [advice, ...defences].flatMap(({ misses }) => misses.map(({ metric }) => metric));
  const others = [...new Set(missed)].filter((metric) => !(metric in usual) && !isByMinute(metric));
  const bounded = advice.report.expectations?.map(({ metric }) => metric).filter(isByMinute) ?? [];

  function row(name: string, { meets, metrics, stopped_at_ms }: TrialOutcome): string[] {
    const verdict = meets === null ? 'unknown' : meets ? 'yes' : 'no';
    const worst = Math.min(...['worst_minute_success_rate', ...bounded].map((metric) => metrics[metric] ?? 1));
    const figureOf = (metric: string) =>
      metric === 'worst' ? formatMetric('success_rate', worst) : formatMetric(metric, metrics[metric] ?? undefined);
    const columns = [...Object.keys(usual), ...others];
    // Its figures would count the rest of the run as failed, and make it look worse than doing nothing.
    return stopped_at_ms === null
      ? [name, verdict, ...columns.map(figureOf)]
      : [name, `${verdict}, stopped`, ...columns.map(() => '-')];
  }
  const isScaled = advice.defences_at !== 1;
  return {
    head: [
      isScaled ? `at ${formatNumber(advice.defences_at)} times the traffic` : '',
      'meets targets',
      ...Object.values(usual),
      ...others,
    ],
    rows: [...(isScaled ? [] : [row(advice.variant, advice)]), ...defences.map((each) => row(each.label, each))],
  };
}

export function basisOf({ runs, assumed, leaves_out, duration_ms, report }: Advice): string[] {
  const { seed, seeds, expectations = [] } = report;
  const hasParts = expectations.some(({ metric }) => isByMinute(metric) && metric !== 'worst_minute_success_rate');
  const which = seeds
    ? `with ${seeds} seeds starting at ${seed}. A target counts as met only if it is met with every seed`
    : `with the random seed ${seed}`;
  return [
    [
      ...assumed,
      ...(hasParts
        ? [
            'The column "worst minute" gives the lowest success rate among all kinds of traffic. If a kind has writes, their success rate also counts by itself.',
          ]
        : []),
      `The advice comes from ${plural(runs, 'run')} of up to ${formatDuration(duration_ms)}, ${which}.`,
    ].join(' '),
    `The simulation leaves out ${leaves_out.join('; ')}. A real outage can therefore be worse.`,
  ];
}
