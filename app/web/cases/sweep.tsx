import { useState } from 'preact/hooks';
import { formatMetric, formatResult, metricLabel } from '../../../shared/engine/metrics.ts';
import type { Report } from '../../../shared/engine/report.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { axis, type Palette, Plot, type PlotSpec } from './plot.tsx';

/** Lines differ in dash as well as in colour. */
const DASHES = [[], [10, 5], [2, 4], [12, 4, 2, 4]];
const SERIES_COLOURS = 8;

interface SweepProps {
  description: CaseDescription;
  reports: Report[];
  /** As it was typed: ttl=10s,60s. */
  sweep: string;
}

/** One metric against the swept parameter, with a line per variant. Values stand evenly, in the order typed. */
export function Sweep({ description, reports, sweep }: SweepProps) {
  const [metric, setMetric] = useState(Object.keys(description.headline)[0] as string);
  const typed = sweep.replace(/=.*/, '').trim();
  // A case's parameter may be typed with hyphens, but a scenario's key keeps its own.
  const parameter = typed in (reports[0]?.params ?? {}) ? typed : typed.replaceAll('-', '_');
  const settings = reports.map(({ params }) => String(params[parameter]));
  const results = reports[0]?.variants ?? [];
  const valuesOf = (variant: number) => reports.map(({ variants }) => variants[variant]?.metrics[metric] ?? null);
  const unplotted = reports.flatMap(({ variants }) => variants.filter(({ metrics }) => metrics[metric] === null));
  const gaps = metric.endsWith('_ms') ? [...new Set(unplotted.map((result) => formatResult(result, metric)))] : [];
  const colourOf = (variant: number) => `series-${variant % SERIES_COLOURS}`;

  const build = (palette: Palette): PlotSpec => ({
    data: [[...settings.keys()], ...results.map((_, variant) => valuesOf(variant))],
    options: {
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: [-0.2, settings.length - 0.8] },
        y: { range: (_plot, _min, max) => [0, (max || 1) * 1.05] },
      },
      axes: [
        axis(palette, { size: 30, splits: () => [...settings.keys()], values: () => settings }),
        axis(palette, { size: 76, values: (_plot, ticks) => ticks.map((tick) => formatMetric(metric, tick)) }),
      ],
      series: [
        {},
        ...results.map((_, variant) => ({
          stroke: palette(colourOf(variant)),
          width: 3,
          dash: DASHES[variant % DASHES.length],
          points: { show: true, size: 8 },
        })),
      ],
    },
  });

  return (
    <section class="sweep">
      <div class="heading">
        <select aria-label="Metric to plot" value={metric} onInput={(event) => setMetric(event.currentTarget.value)}>
          {Object.keys(results[0]?.metrics ?? {}).map((name) => (
            <option key={name} value={name}>
              {metricLabel(name)}
            </option>
          ))}
        </select>
        <h2>against {parameter}</h2>
      </div>
      <ul class="legend">
        {results.map(({ variant: name }, variant) => (
          <li key={name}>
            <svg width="36" height="8" aria-hidden="true">
              <path
                d="M0 4H36"
                style={{ stroke: `var(--${colourOf(variant)})` }}
                stroke-width="3"
                stroke-dasharray={DASHES[variant % DASHES.length]?.join()}
              />
            </svg>{' '}
            {name}
          </li>
        ))}
      </ul>
      <Plot label={`${metricLabel(metric)} against ${parameter}`} height={260} of={[reports, metric]} build={build} />
      {gaps.length > 0 && <p class="muted">A line has no point where its figure is {gaps.join(', or ')}.</p>}
      <div class="scrolls">
        <table class="numbers">
          <thead>
            <tr>
              <th scope="row">{parameter}</th>
              {settings.map((setting, at) => (
                <th key={at}>{setting}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {results.map(({ variant: name }, variant) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {valuesOf(variant).map((value, at) => (
                  <td key={at}>
                    {reports[at]?.verdict.best.includes(name) && <span title="best">✓ </span>}
                    {formatMetric(metric, value, reports[at]?.variants[variant]?.watched_ms)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
