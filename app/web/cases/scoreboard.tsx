import { formatRange, formatResult, isShare, metricLabel } from '../../../shared/engine/metrics.ts';
import type { Report } from '../../../shared/engine/report.ts';
import { caveatsOf } from '../../../shared/engine/report-caveats.ts';
import { judgementsOf } from '../../../shared/engine/report-judgements.ts';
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
  // Failures always show, even where they are not what the case is about.
  const hasFailures = variants.some(({ metrics }) => metrics.failed) && !('success_rate' in description.headline);
  const headline = Object.entries({ ...description.headline, ...(hasFailures && { failed: 'lower' }) });
  function barPercent(metric: string, value: number | null | undefined): number {
    const values = variants.map((result) => result.metrics[metric]);
    // A time that did not come fills the bar, and must look longer than any that did.
    const top = isShare(metric) ? 1 : Math.max(...values.map(Number)) * (values.includes(null) ? 2 : 1);
    return value === null && !isShare(metric) ? 100 : (100 * (value ?? 0)) / (top || 1);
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
          {variants.map((result) => (
            <tr key={result.variant} class={verdict.best.includes(result.variant) ? 'best' : undefined}>
              <th scope="row" title={description.variants[result.variant]}>
                <VariantName name={result.variant} report={report} />
                {description.references.includes(result.variant) && <small>for scale</small>}
              </th>
              {headline.map(([metric]) => (
                <td key={metric}>
                  <div class="score">
                    <b>
                      {formatResult(result, metric)} <small>{formatRange(result, metric)}</small>
                    </b>
                    <span class="track">
                      <span style={{ width: `${barPercent(metric, result.metrics[metric])}%` }} />
                    </span>
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Notes report={report} />
    </section>
  );
}

/** What met its expectations, what may mislead, and what was assumed. */
export function Notes({ report }: { report: Report }) {
  return (
    <>
      {judgementsOf(report).map(({ met, sentence }) => (
        <p key={sentence} class={met ? undefined : 'error'}>
          {sentence}
        </p>
      ))}
      {caveatsOf(report).map((caveat) => (
        <p key={caveat} class="error">
          {caveat}
        </p>
      ))}
      {report.assumptions && <p class="muted">{report.assumptions.join(' ')}</p>}
    </>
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
                {variants.map((result) => (
                  <td key={result.variant}>{formatResult(result, metric)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
