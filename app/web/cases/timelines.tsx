import type uPlot from 'uplot';
import type { Report, TimelinePoint, VariantResult } from '../../../shared/engine/report.ts';
import { formatDuration, formatMs } from '../../../shared/stats/format.ts';
import { axis, compact, type Palette, Plot, type PlotSpec } from './plot.tsx';
import { VariantName } from './scoreboard.tsx';

interface Column {
  title: string;
  colour: string;
  value(point: TimelinePoint, perSecond: number): number | null;
  /** A dashed line to read it against. */
  against?: { title: string; value(point: TimelinePoint, perSecond: number, result: VariantResult): number | null };
}

const COLUMNS: Column[] = [
  {
    title: 'origin calls / s',
    colour: 'origin',
    value: (point, perSecond) => point.origin_arrivals * perSecond,
    against: { title: 'capacity', value: (_point, _perSecond, result) => result.origin_capacity_rps },
  },
  {
    title: 'successes / s',
    colour: 'cached',
    value: (point, perSecond) => point.successes * perSecond,
    against: { title: 'arrivals', value: (point, perSecond) => point.arrivals * perSecond },
  },
  { title: 'p99 wait, ms', colour: 'waiting', value: (point) => point.p99_wait_ms },
];

/** Each kind of event once, with when it first happened. */
function events({ timeline }: VariantResult): string {
  const times = new Map<string, number[]>();
  for (const { t_ms, marks = [] } of timeline)
    for (const mark of marks) times.set(mark, [...(times.get(mark) ?? []), t_ms]);
  return Array.from(
    times,
    ([mark, at]) => `${mark} at ${formatDuration(at[0] as number)}${at.length > 1 ? ` (×${at.length})` : ''}`,
  ).join(' · ');
}

function drawMarks(plot: uPlot, { timeline }: VariantResult, colour: string): void {
  plot.ctx.fillStyle = `${colour}aa`;
  for (const { t_ms } of timeline.filter((point) => point.marks)) {
    plot.ctx.fillRect(plot.valToPos(t_ms, 'x', true) - 1, plot.bbox.top, 1.5 * devicePixelRatio, plot.bbox.height);
  }
}

function spec(report: Report, result: VariantResult, column: Column, palette: Palette): PlotSpec {
  const perSecond = 1000 / report.interval_ms;
  const seriesOf = (of: VariantResult) => [
    of.timeline.map((point) => column.value(point, perSecond)),
    of.timeline.map((point) => column.against?.value(point, perSecond, of) ?? null),
  ];
  // Every variant gets the same axes, or a flat line and a spike would look alike.
  const top = report.variants
    .flatMap(seriesOf)
    .flat()
    .reduce((most: number, value) => Math.max(most, value ?? 0), 1);
  const endMs = Math.max(...report.variants.map(({ timeline }) => timeline.length)) * report.interval_ms;
  const colour = palette(column.colour);
  return {
    data: [result.timeline.map((point) => point.t_ms), ...seriesOf(result)],
    options: {
      legend: { show: false },
      cursor: { show: false },
      padding: [8, 16, 0, 0],
      scales: { x: { time: false, range: [0, endMs] }, y: { range: [0, top * 1.05] } },
      axes: [
        axis(palette, {
          size: 24,
          gap: 2,
          space: 64,
          values: (_plot, ticks) => ticks.map((ms) => (ms === 0 ? '0' : formatDuration(ms))),
        }),
        axis(palette, { size: 44, space: 24, values: (_plot, ticks) => ticks.map((tick) => compact(tick)) }),
      ],
      series: [
        {},
        {
          stroke: colour,
          fill: `${colour}55`,
          width: 2,
          points: { show: false, filter: (plot) => lonelyPoints(plot.data[1] ?? []), size: 5 },
        },
        { stroke: palette('text'), dash: [5, 4], width: 1, points: { show: false } },
      ],
      hooks: { draw: [(plot) => drawMarks(plot, result, palette('mark'))] },
    },
  };
}

/** A value with a gap on both sides has no line to stand on. */
function lonelyPoints(values: ArrayLike<number | null | undefined>): number[] {
  return Array.from(values).flatMap((value, at) =>
    value != null && values[at - 1] == null && values[at + 1] == null ? [at] : [],
  );
}

export function Timelines({ report }: { report: Report }) {
  const hasCapacity = report.variants.some((result) => result.origin_capacity_rps !== null);
  return (
    <section>
      <h2>
        Over time <small>in steps of {formatMs(report.interval_ms)}, on the same axes</small>
      </h2>
      {report.variants.map((result) => {
        const recovery = result.metrics.recovery_ms;
        return (
          <div
            key={result.variant}
            class={report.verdict.best.includes(result.variant) ? 'panel timeline best' : 'panel timeline'}
          >
            <h3>
              <VariantName name={result.variant} report={report} /> <small class="events">{events(result)}</small>
              {recovery === null && <small class="events"> · no recovery within {formatMs(result.watched_ms)}</small>}
            </h3>
            {COLUMNS.map((column) => (
              <figure key={column.title}>
                <figcaption class="muted">
                  {column.title}
                  {column.against &&
                    (hasCapacity || column.against.title !== 'capacity') &&
                    `, ╌ ${column.against.title}`}
                </figcaption>
                <Plot
                  label={`${result.variant}: ${column.title}`}
                  height={110}
                  of={[report]}
                  build={(palette) => spec(report, result, column, palette)}
                />
              </figure>
            ))}
          </div>
        );
      })}
    </section>
  );
}
