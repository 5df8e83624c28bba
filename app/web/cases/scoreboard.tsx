import { formatMetric, isShare, metricLabel } from '../../../shared/engine/metrics.ts';
import type { Report } from '../../../shared/engine/report.ts';
import { caveatsOf } from '../../../shared/engine/report-caveats.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';

interface Props {
  description: CaseDescription;
  report: Report;
}

export function VariantName({ name, report }: { name: string; report: Report }) {
  return (
    <>
      {name} {report.verdict.best.includes(name) && <span class="badge">✓ best</span>}
    </>
  );
}

/** Who won, as one sentence and as bars of the metrics that decided it. */
export function Scoreboard({ description, report }: Props) {
  const { variants, verdict } = report;
  const headline = Object.entries(description.headline);
  function barPercent(metric: string, value: number | null | undefined): number {
    const values = variants.map((result) => result.metrics[metric]);
    // "Never" fills the bar, and must look longer than any time that did come.
    const top = isShare(metric) ? 1 : Math.max(...values.map(Number)) * (values.includes(null) ? 2 : 1);
    return value === null ? 100 : (100 * (value ?? 0)) / (top || 1);
  }

  return (
    <section class="scoreboard">
      <p class="verdict" role="status">
        {verdict.sentence}
      </p>
      <table>
        <thead>
          <tr>
            <td />
            {headline.map(([metric, better]) => (
              <th key={metric} title={description.metrics[metric]}>
                {metricLabel(metric)} <small>{better} is better</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {variants.map(({ variant, metrics }) => (
            <tr key={variant} class={verdict.best.includes(variant) ? 'best' : undefined}>
              <th scope="row" title={description.variants[variant]}>
                <VariantName name={variant} report={report} />
                {description.references.includes(variant) && <small>for scale</small>}
              </th>
              {headline.map(([metric]) => (
                <td key={metric}>
                  <div class="score">
                    <b>{formatMetric(metric, metrics[metric])}</b>
                    <span class="track">
                      <span style={{ width: `${barPercent(metric, metrics[metric])}%` }} />
                    </span>
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {caveatsOf(report).map((caveat) => (
        <p key={caveat} class="error">
          {caveat}
        </p>
      ))}
      {report.assumptions && <p class="muted">{report.assumptions.join(' ')}</p>}
    </section>
  );
}

export function AllMetrics({ description, report: { variants } }: Props) {
  return (
    <section>
      <h2>All metrics</h2>
      <div class="scrolls">
        <table class="numbers">
          <thead>
            <tr>
              <td />
              {variants.map(({ variant }) => (
                <th key={variant}>{variant}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Object.keys(variants[0]?.metrics ?? {}).map((metric) => (
              <tr key={metric}>
                <th scope="row" title={description.metrics[metric]}>
                  {metric}
                </th>
                {variants.map(({ variant, metrics }) => (
                  <td key={variant}>{formatMetric(metric, metrics[metric])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
