import uPlot from 'uplot';
import { formatNumber } from '../../../shared/stats/format.ts';
import { seriesOf } from '../../tools/diagnose/incident/labels.ts';
import type { LogTimeline } from '../../tools/diagnose/incident/timeline.ts';
import { clockTime, formatLogDuration } from '../../tools/diagnose/incident/times.ts';
import { axis, compact, type Palette, Plot, type PlotSpec, rems } from '../cases/plot.tsx';

const COLOURS = { requests: 'other', to_origin: 'origin', slow: 'waiting', failed: 'mark' };
/** Steps between the labels of a clock, in milliseconds. */
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400].map(
  (seconds) => 1000 * seconds,
);

function spec({ from, step_ms }: LogTimeline, values: number[], colour: string, palette: Palette): PlotSpec {
  const start = Date.parse(from);
  return {
    data: [values.map((_, at) => start + at * step_ms), values],
    options: {
      legend: { show: false },
      cursor: { show: false },
      padding: [rems(0.5), rems(2), 0, 0],
      scales: {
        x: { time: false, range: [start, start + values.length * step_ms] },
        y: { range: [0, 1.05 * Math.max(1, ...values)] },
      },
      axes: [
        axis(palette, {
          size: rems(1.4),
          gap: 2,
          space: rems(5.5),
          incrs: CLOCK_STEPS,
          values: (_plot, ticks) => ticks.map(clockTime),
        }),
        axis(palette, {
          size: rems(3),
          space: rems(1.4),
          values: (_plot, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? compact(tick) : '')),
        }),
      ],
      series: [
        {},
        {
          fill: palette(colour),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.9], align: 1 }),
        },
      ],
    },
  };
}

/** Side by side, or else one above the other on the same axis of time. */
export function LogCharts({ timeline, isWide }: { timeline: LogTimeline; isWide?: boolean }) {
  const series = seriesOf(timeline);
  return (
    <div class={isWide ? 'log-charts' : 'timeline'} style={{ '--charts': series.length }}>
      {series.map(({ name, label, values }) => {
        const peak = `up to ${formatNumber(Math.max(...values))} in ${formatLogDuration(timeline.step_ms)}`;
        return (
          <figure key={name}>
            <figcaption>
              {label} <b>{peak}</b>
            </figcaption>
            <Plot
              label={`${label}, ${peak}`}
              rows={5}
              of={[timeline]}
              build={(palette) => spec(timeline, values, COLOURS[name], palette)}
            />
          </figure>
        );
      })}
    </div>
  );
}
