import { formatMetric } from '../../../shared/engine/metrics.ts';
import { formatMs, plural } from '../../../shared/stats/format.ts';
import type { Advice, Outcome } from './advice.ts';

// What the terminal and the pages both show.

const QUESTIONS: Advice['answers'] = {
  survival: 'Does it survive?',
  headroom: 'How much traffic can it take?',
  defence: 'What should ship first?',
};

const COLUMNS = ['success_rate', 'p99_wait_ms', 'rejected'];

export function questionsAndAnswers({ answers }: Advice): [string, string][] {
  return Object.entries(QUESTIONS).map(([key, question]) => [question, answers[key as keyof typeof QUESTIONS]]);
}

/** The variant as it is, and then each defence. */
export function adviceTable(advice: Advice): { head: string[]; rows: string[][] } {
  const rows = [row(advice.variant, advice), ...advice.defences.map((each) => row(each.names.join(' + '), each))];
  return { head: ['', 'meets', ...COLUMNS], rows };
}

function row(name: string, { meets, metrics, stopped_at_ms }: Outcome): string[] {
  const verdict = meets === null ? 'unknown' : meets ? 'yes' : 'no';
  const figures = COLUMNS.map((metric) => formatMetric(metric, metrics[metric] ?? null));
  return [name, stopped_at_ms === null ? verdict : `${verdict}, stopped at ${formatMs(stopped_at_ms)}`, ...figures];
}

export function basisOf({ runs, report: { seed, seeds } }: Advice): string {
  const from = `From ${plural(runs, 'run')}`;
  return seeds
    ? `${from}, at ${seeds} seeds from ${seed}. To meet is to do so at every seed.`
    : `${from}, all at seed ${seed}. Near the edge chance decides, so run a patch with --seeds 5 before you rely on it.`;
}
