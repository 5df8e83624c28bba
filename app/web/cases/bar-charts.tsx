import type { Report } from '../../../shared/engine/report.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { VariantName } from './scoreboard.tsx';

/** The case's own picture, where it has one, on one scale for all variants. */
export function BarCharts({ report }: { report: Report }) {
  const charted = report.variants.flatMap(({ variant, chart }) => (chart ? [{ variant, ...chart }] : []));
  if (charted.length === 0) return null;
  const tallest = (bars: { value: number }[]) => Math.max(0, ...bars.map(({ value }) => value));
  const top = tallest(charted.flatMap(({ bars }) => bars)) || 1;

  return (
    <section>
      <h2>{charted[0]?.title}</h2>
      <div class="bar-charts">
        {charted.map(({ variant, bars }) => (
          <figure key={variant} class={report.verdict.best.includes(variant) ? 'panel best' : 'panel'}>
            <figcaption>
              <b>
                <VariantName name={variant} report={report} />
              </b>
              <span class="muted">peak {formatNumber(tallest(bars))}</span>
            </figcaption>
            <div class="bars" role="img" aria-label={`${variant}: the tallest bar is ${formatNumber(tallest(bars))}`}>
              {bars.map(({ label, value }) => (
                <span key={label} style={{ height: `${(100 * value) / top}%` }} />
              ))}
            </div>
            <div class="ends muted">
              <span>{bars[0]?.label}</span>
              <span>{bars.at(-1)?.label}</span>
            </div>
          </figure>
        ))}
      </div>
    </section>
  );
}
