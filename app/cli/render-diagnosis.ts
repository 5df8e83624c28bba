import { formatMetric } from '../../shared/engine/metrics.ts';
import { printable, quote } from '../../shared/params/input-error.ts';
import { formatNumber, plural } from '../../shared/stats/format.ts';
import { times } from '../../shared/stats/numbers.ts';
import type { LogOutcome } from '../tools/diagnose/diagnose-log.ts';
import type { Account } from '../tools/diagnose/incident/account.ts';
import { worstFirst } from '../tools/diagnose/incident/facts.ts';
import { headingOf, seriesOf } from '../tools/diagnose/incident/labels.ts';
import type { LogTimeline } from '../tools/diagnose/incident/timeline.ts';
import { clockTime, dateAndTime, formatLogDuration } from '../tools/diagnose/incident/times.ts';
import type { Comparison } from '../tools/diagnose/scenario/compare.ts';
import { sparklines } from './sparkline.ts';
import { colour, table, width, wrap } from './terminal.ts';

const MOST_EPISODES = 8;
const [LABEL_COLUMNS, PEAK_COLUMNS] = [15, 14];

export const asLines = (lines: string[]) => lines.map((line) => wrap(printable(line))).join('\n');

function drawTimeline(timeline: LogTimeline, episodes: Account[]): string {
  const mostColumns = Math.max(10, Math.min(width, 100) - LABEL_COLUMNS - PEAK_COLUMNS);
  const drawn = seriesOf(timeline).map(({ label, values }) => ({
    label,
    ...sparklines([values], mostColumns),
  }));
  const [start, columnMs] = [Date.parse(timeline.from), (drawn[0]?.perColumn ?? 1) * timeline.step_ms];
  const begins = new Set(episodes.map(({ from }) => Math.floor((Date.parse(from) - start) / columnMs)));
  const axis = times(drawn[0]?.lines[0]?.length ?? 0, (column) => (begins.has(column) ? '▲' : '─'));
  return [
    colour.dim(
      `Each column counts the requests that arrived in ${formatLogDuration(columnMs)}. ▲ marks the start of an episode.`,
    ),
    ...drawn.map(
      ({ label, lines, top }) => `${label.padEnd(LABEL_COLUMNS)}${colour.cyan(lines[0])} up to ${formatNumber(top)}`,
    ),
    colour.dim(
      `${clockTime(start).padStart(LABEL_COLUMNS - 1)} ${axis.join('')} ${clockTime(start + axis.length * columnMs)}`,
    ),
  ].join('\n');
}

function describeComparison({ seeds, figures, agrees, sentence }: Comparison, path: string): string {
  const rows = figures.map(({ metric, observed, simulated, range }) => [
    metric,
    ...[observed, simulated].map((figure) => formatMetric(metric, figure)),
    range.map((figure) => formatMetric(metric, figure)).join(' to '),
  ]);
  return [
    asLines([
      `The fitted scenario is in ${path}, with a comment on each value. This is how its simulation compares with the log:`,
    ]),
    table(['', 'observed', 'simulated', `range of ${seeds} seeds`], rows),
    (agrees ? colour.green : colour.red)(wrap(sentence)),
  ].join('\n');
}

export function renderDiagnosis(outcome: LogOutcome, scenario: (Comparison & { file: string }) | undefined): string {
  const { records, skipped, first_skipped, span, notes, impact, episodes, episode_count, timeline } = outcome;
  const worst = new Set(episodes.toSorted(worstFirst).slice(0, MOST_EPISODES));
  return [
    asLines([
      `The log has ${plural(records, 'request')}, from ${dateAndTime(span.from)} to ${dateAndTime(span.to)} UTC.`,
      ...notes,
      ...(first_skipped
        ? [
            `${plural(skipped, 'line')} had to be skipped. The first was ${quote(first_skipped.text)}, because ${first_skipped.reason}.`,
          ]
        : []),
    ]),
    impact && asLines([impact.sentences.join(' ')]),
    timeline && drawTimeline(timeline, episodes),
    ...episodes
      .filter((episode) => worst.has(episode))
      .map((episode) => `${colour.bold(headingOf(episode))}\n${wrap(printable(episode.story), 2)}`),
    episode_count > worst.size &&
      `Those are the worst of ${formatNumber(episode_count)} episodes. Use --html or --json to see more of them.`,
    scenario && describeComparison(scenario, scenario.file),
  ]
    .filter(Boolean)
    .join('\n\n');
}
