import { formatRange, formatResult, isShare, metricLabel, watchedMsOf } from '../../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../../shared/engine/report.ts';
import { caveatsOf } from '../../../shared/engine/report-caveats.ts';
import { judgementsOf } from '../../../shared/engine/report-judgements.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { Scrolls } from '../controls/scrolls.tsx';
import { type Focus, MetricPicker, metricIn } from './metric-picker.tsx';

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

/** Bars of the metrics that decided who won, and of the one in focus. */
function Scores({ description, report, focus = { metric: undefined } }: Props & { focus?: Focus }) {
  const { variants, verdict } = report;
  // Failures always show, even where they are not what the case is about.
  const hasFailures = variants.some(({ metrics }) => metrics.failed) && !('success_rate' in description.headline);
  const chosen = metricIn(report, focus);
  const headline = Object.entries<string>({
    ...description.headline,
    ...(hasFailures && { failed: 'lower' }),
  });
  if (chosen && !headline.some(([metric]) => metric === chosen)) headline.push([chosen, '']);
  function barPercent(metric: string, result: VariantResult): number {
    // A recovery that never happened took at least as long as the run watched for it.
    const lengthOf = (each: VariantResult) => each.metrics[metric] ?? (isShare(metric) ? 0 : watchedMsOf(each, metric));
    const top = isShare(metric) ? 1 : Math.max(...variants.map(lengthOf));
    return (100 * lengthOf(result)) / (top || 1);
  }

  return (
    <>
      <table>
        <thead>
          <tr>
            <td>
              {focus.onChoose && <MetricPicker label="Add a metric" report={report} {...focus} metric={chosen} />}
            </td>
            {headline.map(([metric, better]) => (
              <th key={metric}>
                {metricLabel(metric)} <small>{better && `${better} is better`}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {variants.map((result) => (
            <tr key={result.variant} class={verdict.best.includes(result.variant) ? 'best' : undefined}>
              <th scope="row">
                <VariantName name={result.variant} report={report} />
                {description.references.includes(result.variant) && <small>for scale</small>}
              </th>
              {headline.map(([metric]) => (
                <td key={metric}>
                  <div class={result.metrics[metric] === null && !isShare(metric) ? 'score endless' : 'score'}>
                    <b>
                      {formatResult(result, metric)} <small>{formatRange(result, metric)}</small>
                    </b>
                    <span class="track">
                      <span style={{ width: `${barPercent(metric, result)}%` }} />
                    </span>
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <details class="terms">
        <summary>What these variants and metrics mean</summary>
        <dl>
          {[
            ...variants.map(({ variant }) => [variant, description.variants[variant]]),
            ...headline.map(([metric]) => [metricLabel(metric), description.metrics[metric]]),
          ].map(
            ([term, meaning]) =>
              meaning && (
                <div key={term}>
                  <dt>{term}</dt>
                  <dd>{meaning}</dd>
                </div>
              ),
          )}
        </dl>
      </details>
    </>
  );
}

export function Scoreboard(props: Props & { focus?: Focus }) {
  return (
    <section class="scoreboard">
      <p class="verdict" role="status">
        {props.report.verdict.sentence}
      </p>
      <Scores {...props} />
      <Notes report={props.report} />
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
      <Scrolls label="All metrics" columns={variants.length}>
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
                <th scope="row">
                  {metric} <small class="meaning">{description.metrics[metric]}</small>
                </th>
                {variants.map((result) => (
                  <td key={result.variant}>{formatResult(result, metric)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolls>
    </section>
  );
}
