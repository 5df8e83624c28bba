import { formatMetric } from '../../../shared/engine/metrics.ts';
import { plural } from '../../../shared/stats/format.ts';
import type { Advice, Outcome } from './advice.ts';

// What the terminal and the pages both show.

const QUESTIONS: Advice['answers'] = {
  survival: 'Does it survive?',
  headroom: 'How much traffic can it take?',
  defence: 'What should ship first?',
};

export function questionsAndAnswers({ answers }: Advice): [string, string][] {
  return Object.entries(QUESTIONS).map(([key, question]) => [question, answers[key as keyof typeof QUESTIONS]]);
}

/** The variant as it is, and then each defence. Any metric that one of them missed has a column. */
export function adviceTable(advice: Advice): { head: string[]; rows: string[][] } {
  const missed = [advice, ...advice.defences].flatMap(({ misses }) => misses.map(({ metric }) => metric));
  const columns = [...new Set(['success_rate', 'p99_wait_ms', 'rejected', ...missed])];
  const rows = advice.defences.map((each) => row(each.names.join(' + '), each, columns));
  return { head: ['', 'meets', ...columns], rows: [row(advice.variant, advice, columns), ...rows] };
}

function row(name: string, { meets, metrics, stopped_at_ms }: Outcome, columns: string[]): string[] {
  const verdict = meets === null ? 'unknown' : meets ? 'yes' : 'no';
  // Its figures would count the rest of the run as failed, and make it look worse than doing nothing.
  if (stopped_at_ms !== null) return [name, `${verdict}, stopped`, ...columns.map(() => '-')];
  const figureOf = (metric: string) =>
    typeof metrics[metric] === 'number' ? formatMetric(metric, metrics[metric]) : '-';
  return [name, verdict, ...columns.map(figureOf)];
}

export function basisOf({ runs, report: { seed, seeds } }: Advice): string {
  const from = `From ${plural(runs, 'run')}`;
  return seeds
    ? `${from}, at ${seeds} seeds from ${seed}. To meet is to do so at every seed.`
    : `${from}, all at seed ${seed}. Near the edge chance decides, so run a patch with --seeds 5 before you rely on it.`;
}
