import { useState } from 'preact/hooks';
import { formatMetric, formatResult, isShare, metricLabel } from '../../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../../shared/engine/report.ts';
import { sweepLengthOf } from '../../../shared/engine/sweep-length.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { Scrolls } from '../controls/scrolls.tsx';
import { type Focus, MetricPicker, metricIn } from './metric-picker.tsx';
import { axis, type Palette, Plot, type PlotSpec, rems } from './plot.tsx';
import { reasonsUntested, SweepNotes, verdictsOf, warningsOf } from './sweep-notes.tsx';

/** Lines differ in dash as well as in colour. */
const DASHES = [[], [10, 5], [2, 4], [12, 4, 2, 4]];
const SERIES_COLOURS = 8;
/** If one line's top is this many times another's, a plain scale would flatten the lower one. */
const SPREAD_FOR_LOG_SCALE = 30;

interface SweepProps {
  description: CaseDescription;
  reports: Report[];
  /** As it was typed: ttl=10s,60s. */
  sweep: string;
  focus?: Focus;
  /** False for a curve that stands beside the results of one run. */
  hasVerdicts?: boolean;
}

/** Only every nth value gets a label, so that labels do not overlap. */
function labelStride(settings: string[], widthPx: number): number {
  const labelPx = rems(0.6 * Math.max(...settings.map(({ length }) => length)) + 0.5);
  return Math.max(1, Math.ceil((settings.length * labelPx) / (widthPx - rems(5))));
}

/** One metric against the swept parameter, with a line per variant. Values stand evenly, in the order typed. */
export function Sweep({ description, reports, sweep, focus, hasVerdicts = true }: SweepProps) {
  const [own, setOwn] = useState<string>();
  const { onChoose = setOwn, ...chosen } = focus ?? { metric: own };
  const metric = metricIn(reports[0], chosen) ?? (Object.keys(description.headline)[0] as string);
  const typed = sweep.replace(/=.*/, '').trim();
  // A case's parameter may be typed with hyphens, but a scenario's key keeps its own.
  const parameter = typed in (reports[0]?.params ?? {}) ? typed : typed.replaceAll('-', '_');
  const settings = reports.map(({ params }) => String(params[parameter]));
  const results = reports[0]?.variants ?? [];
  // The 0 of a run that tested nothing would look like a cure.
  const valuesOf = (variant: number) =>
    reports.map(({ variants, verdict }) =>
      verdict.inconclusive ? null : (variants[variant]?.metrics[metric] ?? null),
    );
  const unplotted = reports.flatMap(({ variants }) => variants.filter(({ metrics }) => metrics[metric] === null));
  const gaps = metric.endsWith('_ms') ? [...new Set(unplotted.map((result) => formatResult(result, metric)))] : [];
  const tops = results.map((_, variant) => Math.max(...valuesOf(variant).map(Number))).filter((top) => top > 0);
  const isLog = !isShare(metric) && Math.max(...tops) > SPREAD_FOR_LOG_SCALE * Math.min(...tops);
  const colourOf = (variant: number) => `series-${variant % SERIES_COLOURS}`;

  const build = (palette: Palette): PlotSpec => ({
    data: [[...settings.keys()], ...results.map((_, variant) => valuesOf(variant))],
    options: {
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: [-0.2, settings.length - 0.8] },
        // uPlot's fourth kind of scale is logarithmic but for a stretch around 0, so it can show a 0.
        y: { distr: isLog ? 4 : 1, range: (_plot, _min, max) => [0, (max || 1) * (isLog ? 1.5 : 1.05)] },
      },
      axes: [
        axis(palette, {
          size: rems(2),
          splits: (plot) => [...settings.keys()].filter((at) => at % labelStride(settings, plot.width) === 0),
          values: (_plot, ticks) => ticks.map((at) => settings[at] as string),
        }),
        axis(palette, {
          size: rems(5),
          space: rems(1.8),
          ...(isLog && {
            splits: (_plot, _axis, _min, max) => [0, ...times(Math.floor(Math.log10(max)) + 1, (power) => 10 ** power)],
            filter: (_plot, ticks) => ticks,
          }),
          values: (_plot, ticks) => ticks.map((tick) => formatMetric(metric, tick)),
        }),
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
        <MetricPicker label="Metric to plot" report={reports[0]} metric={metric} onChoose={onChoose} />
        <h2>
          against {parameter} {isLog && <small>The vertical scale is logarithmic.</small>}
        </h2>
      </div>
      <p class="muted">{description.metrics[metric]}</p>
      <SweepNotes parameter={parameter} reports={reports} sentencesOf={reasonsUntested} isWarning />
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
      <Plot label={`${metricLabel(metric)} against ${parameter}`} rows={15} of={[reports, metric]} build={build} />
      {gaps.length > 0 && <p class="muted">A line has a gap where the result is {gaps.join(', or ')}.</p>}
      <Scrolls label="The figures of the sweep" columns={settings.length}>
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
                <th scope="row">
                  {name} <small class="meaning">{description.variants[name]}</small>
                </th>
                {reports.map(({ verdict, variants }, at) => (
                  <td key={at}>
                    {verdict.best.includes(name) && '✓ '}
                    {verdict.inconclusive ? 'not tested' : formatResult(variants[variant] as VariantResult, metric)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolls>
      <small>
        ✓ marks the best variant at that value, judged by all metrics and not only this one. {sweepLengthOf(reports)}
      </small>
      <SweepNotes parameter={parameter} reports={reports} sentencesOf={warningsOf} isWarning />
      {hasVerdicts && <SweepNotes parameter={parameter} reports={reports} sentencesOf={verdictsOf} />}
      {hasVerdicts && reports[0]?.assumptions && (
        <p class="muted">These assumptions apply to the first value of the sweep. {reports[0].assumptions.join(' ')}</p>
      )}
    </section>
  );
}
