import { metricLabel } from '../../../shared/engine/metrics.ts';
import type { Report } from '../../../shared/engine/report.ts';

/** The metric that a page puts first. Where no one can choose, there is no `onChoose`. */
export interface Focus {
  metric: string | undefined;
  onChoose?(metric: string): void;
}

/** A link may name a metric that this report does not have. */
export function metricIn(report: Report | undefined, { metric = '' }: Focus): string | undefined {
  return Object.hasOwn(report?.variants[0]?.metrics ?? {}, metric) ? metric : undefined;
}

export function MetricPicker({
  label,
  report,
  metric,
  onChoose,
}: Focus & { label: string; report: Report | undefined }) {
  return (
    <select aria-label={label} value={metric ?? ''} onInput={(event) => onChoose?.(event.currentTarget.value)}>
      {!metric && <option value="">{label}…</option>}
      {Object.keys(report?.variants[0]?.metrics ?? {}).map((name) => (
        <option key={name} value={name}>
          {metricLabel(name)}
        </option>
      ))}
    </select>
  );
}
