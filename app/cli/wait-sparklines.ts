import type { Report } from '../../shared/engine/report.ts';
import { peakWaiting, placesWaitedIn, WAIT_PLACES } from '../../shared/engine/wait-places.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { sparklines } from './sparkline.ts';
import { colour, width, wrap } from './terminal.ts';

/** A line for each thing that a variant's requests waited for, over time. Nothing, if they hardly waited. */
export function waitSparklines({ variants }: Report): string[] {
  const length = Math.max(...variants.map(({ timeline }) => timeline.length));
  const rows = variants.flatMap(({ variant, timeline }) =>
    placesWaitedIn(timeline).map((place) => ({
      label: `${variant}: ${WAIT_PLACES[place]}`,
      figure: formatNumber(Math.round(peakWaiting(timeline, place))),
      series: Array.from({ length }, (_, at) => Math.round(timeline[at]?.waiting?.[place] ?? 0)),
    })),
  );
  if (rows.length === 0) return [];
  const [indent, figureWidth] = [
    Math.max(...rows.map(({ label }) => label.length)) + 2,
    Math.max(...rows.map(({ figure }) => figure.length)) + 1,
  ];
  const columns = Math.max(10, Math.min(width, 100) - indent - figureWidth);
  const lines = rows.map(
    ({ label, figure, series }) =>
      label.padEnd(indent) + colour.cyan(sparklines([series], columns).lines[0]) + figure.padStart(figureWidth),
  );
  const title =
    'These lines show what requests waited for during the run. Each line has its own scale, and the figure at its end is the average number of waiting requests in the worst interval.';
  return [[colour.dim(wrap(title)), ...lines].join('\n')];
}
