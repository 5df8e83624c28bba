import type uPlot from 'uplot';
import { describeMarks, marksOf } from '../../../shared/engine/marks.ts';
import { formatResult } from '../../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../../shared/engine/report.ts';
import { placesWaitedIn, WAIT_PLACES, type WaitPlace } from '../../../shared/engine/wait-places.ts';
import { formatDuration, serializeDuration } from '../../../shared/stats/duration.ts';
import { perSecond } from './per-second.ts';
import { axis, compact, type Palette, Plot, type PlotSpec, rems } from './plot.tsx';
import { VariantName } from './scoreboard.tsx';

type Series = (number | null)[];

interface Column {
  title: string;
  /** The table's own figure, since a step that is longer than a second flattens a peak. */
  figure(result: VariantResult): string;
  lines(result: VariantResult, stepMs: number): { name?: string; colour?: string; values: Series }[];
}

/** A line with no colour is dashed, and is there to read the others against. */
const COLUMNS: Column[] = [
  {
    title: 'origin calls / s',
    figure: (result) => `peak ${formatResult(result, 'peak_origin_rps')}`,
    lines({ timeline, origin_capacity_rps: capacity, origin_costs_differ }, stepMs) {
      const calls = { colour: 'origin', values: perSecond(timeline, 'origin_arrivals', stepMs) };
      // With cheap and dear calls, what the origin can take changes with the mix, and no one line is true.
      return capacity === null || origin_costs_differ
        ? [calls]
        : [calls, { name: 'capacity', values: timeline.map(() => capacity) }];
    },
  },
  {
    title: 'calls at the origin',
    figure: (result) => `peak ${formatResult(result, 'stampede_depth')}`,
    lines: ({ timeline }) => [{ colour: 'queued', values: timeline.map(({ depth }) => depth) }],
  },
  {
    title: 'requests / s',
    figure: (result) => `${formatResult(result, 'success_rate')} served`,
    lines: ({ timeline }, stepMs) => [
      { colour: 'cached', values: perSecond(timeline, 'successes', stepMs) },
      { name: 'the rest', colour: 'mark', values: perSecond(timeline, 'unserved', stepMs) },
    ],
  },
  {
    title: 'p99 wait, ms',
    figure: (result) => `longest ${formatResult(result, 'max_wait_ms')}`,
    lines: ({ timeline }) => [{ colour: 'waiting', values: timeline.map(({ p99_wait_ms }) => p99_wait_ms) }],
  },
];

const WAIT_COLOURS: Record<WaitPlace, string> = {
  edge: 'other',
  worker: 'mark',
  lock: 'waiting',
  connection: 'queued',
  cpu: 'origin',
};

const WAITING: Column = {
  title: 'requests waiting for',
  figure: (result) => (placesWaitedIn(result.timeline).length > 0 ? '' : 'nothing'),
  lines: (result) =>
    placesWaitedIn(result.timeline).map((place) => ({
      name: WAIT_PLACES[place],
      colour: WAIT_COLOURS[place],
      values: result.timeline.map(({ waiting }) => waiting?.[place] ?? 0),
    })),
};

/** Each kind of event once, with when it happened. A recovery is timed as in the table. */
function events(result: VariantResult): string {
  const told = describeMarks(marksOf(result.timeline).filter(({ label }) => label !== 'recovered'));
  const recovery = result.metrics.recovery_ms;
  if (recovery === null) told.push(`no recovery within ${formatDuration(result.watched_ms)}`);
  else if (recovery !== undefined)
    told.push(recovery > 0 ? `recovery took ${formatDuration(recovery)}` : 'no recovery needed');
  const afterChange = result.metrics.recovery_after_change_ms;
  if (afterChange && afterChange !== recovery) told.push(`${formatDuration(afterChange)} after the change`);
  return told.join(' · ');
}

function drawMarks(plot: uPlot, { timeline }: VariantResult, colour: string): void {
  plot.ctx.fillStyle = `${colour}aa`;
  for (const { at } of marksOf(timeline)) {
    plot.ctx.fillRect(plot.valToPos(at, 'x', true) - 1, plot.bbox.top, devicePixelRatio, plot.bbox.height);
  }
}

function spec(report: Report, result: VariantResult, column: Column, palette: Palette): PlotSpec {
  const lines = column.lines(result, report.interval_ms);
  // Every variant gets the same axes, or a flat line and a spike would look alike.
  const top = report.variants
    .flatMap((variant) => column.lines(variant, report.interval_ms).flatMap(({ values }) => values))
    .reduce((most: number, value) => Math.max(most, value ?? 0), 1);
  const endMs = Math.max(...report.variants.map(({ timeline }) => timeline.length)) * report.interval_ms;
  return {
    data: [result.timeline.map((point) => point.t_ms), ...lines.map(({ values }) => values)],
    options: {
      legend: { show: false },
      cursor: { show: false },
      padding: [rems(0.5), rems(1.2), 0, 0],
      scales: { x: { time: false, range: [0, endMs] }, y: { range: [0, top * 1.05] } },
      axes: [
        axis(palette, {
          size: rems(1.4),
          gap: 2,
          space: rems(4),
          values: (_plot, ticks) => ticks.map((ms) => (ms === 0 ? '0' : serializeDuration(ms))),
        }),
        axis(palette, {
          size: rems(3),
          space: rems(1.4),
          values: (_plot, ticks) => ticks.map((tick) => compact(tick)),
        }),
      ],
      series: [
        {},
        ...lines.map(
          ({ colour, values }): uPlot.Series =>
            colour
              ? {
                  stroke: palette(colour),
                  fill: `${palette(colour)}55`,
                  width: 2,
                  points: { show: false, filter: lonelyPoints(values), size: 5 },
                }
              : { stroke: palette('text'), dash: [5, 4], width: 1, points: { show: false } },
        ),
      ],
      hooks: { draw: [(plot) => drawMarks(plot, result, palette('other'))] },
    },
  };
}

/** A value with a gap on both sides has no line to stand on. */
function lonelyPoints(values: Series): number[] {
  return values.flatMap((value, at) => (value != null && values[at - 1] == null && values[at + 1] == null ? [at] : []));
}

/** The first variant shows the failure, so the winners come right after it, and both fit on one screen. */
function inOrder({ variants, verdict }: Report, references: string[]): VariantResult[] {
  const first = variants.find(({ variant }) => !references.includes(variant));
  const rank = (result: VariantResult) => (result === first ? 0 : verdict.best.includes(result.variant) ? 1 : 2);
  return variants.toSorted((a, b) => rank(a) - rank(b));
}

export function Timelines({ report, references = [] }: { report: Report; references?: string[] }) {
  const stepMs = report.interval_ms;
  const columns = report.variants.some((result) => placesWaitedIn(result.timeline).length > 0)
    ? [...COLUMNS, WAITING]
    : COLUMNS;
  return (
    <section style={{ '--charts': columns.length }}>
      <h2 class="timelines-heading">
        Over time{' '}
        <small>
          All variants have the same axes. A rate is counted over the last {formatDuration(Math.max(stepMs, 1000))}.
        </small>
      </h2>
      {inOrder(report, references).map((result) => (
        <div
          key={result.variant}
          class={report.verdict.best.includes(result.variant) ? 'panel timeline best' : 'panel timeline'}
        >
          <h3>
            <VariantName name={result.variant} report={report} /> <small>{events(result)}</small>
          </h3>
          {columns.map((column) => (
            <figure key={column.title}>
              <figcaption>
                {column.title} <b>{column.figure(result)}</b>{' '}
                {column.lines(result, stepMs).map(
                  ({ name, colour }) =>
                    name && (
                      <small key={name}>
                        <span aria-hidden="true" style={colour && { color: `var(--${colour})` }}>
                          {colour ? '■' : '╌'}
                        </span>{' '}
                        {name}{' '}
                      </small>
                    ),
                )}
              </figcaption>
              <Plot
                label={`${result.variant}: ${column.title}, ${column.figure(result)}`}
                rows={6}
                of={[report]}
                build={(palette) => spec(report, result, column, palette)}
              />
            </figure>
          ))}
        </div>
      ))}
    </section>
  );
}
