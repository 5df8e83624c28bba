import { isByMinute } from '../../engine/metric-name.ts';
import type { MetricUnit } from '../../engine/metrics.ts';
import type { Expectation, VariantResult } from '../../engine/report.ts';
import { quote, suggest } from '../../params/input-error.ts';
import { readDuration, readNumber, readPercent } from '../../params/value-types.ts';
import { ScenarioError } from './scenario-error.ts';

const COMPARISONS = {
  '>=': (figure, bound) => figure >= bound,
  '<=': (figure, bound) => figure <= bound,
  '==': (figure, bound) => figure === bound,
  '>': (figure, bound) => figure > bound,
  '<': (figure, bound) => figure < bound,
} satisfies Record<string, (figure: number, bound: number) => boolean>;

export interface Bound {
  metric: string;
  written: string;
  /** The figure that it compares with. */
  limit: number;
  holds(figure: number): boolean;
}

const UNITS: Record<MetricUnit, { read(written: unknown): number | undefined; most: number; example: string }> = {
  count: { read: readNumber, most: Infinity, example: "'<= 500'" },
  share: { read: readPercent, most: 1, example: "'>= 99%'" },
  ms: { read: readDuration, most: Infinity, example: "'<= 500ms'" },
};

export function readBound(metric: string, written: unknown, knownMetrics: Map<string, MetricUnit>): Bound {
  const path = ['expect', metric];
  const unit = knownMetrics.get(metric);
  if (!unit) {
    const alike = [...knownMetrics.keys()].filter((name) => name.includes('.') === metric.includes('.'));
    throw new ScenarioError(path, `is not a metric of this scenario. ${suggest(metric, alike)}`);
  }
  const text = typeof written === 'object' ? JSON.stringify(written) : String(written);
  const [, sign, amount] = /^(>=|<=|==|>|<)\s*(.*)/s.exec(text.trim()) ?? [];
  const { read, most, example } = UNITS[unit];
  const bound = read(amount) ?? readNumber(amount);
  if (bound === undefined || bound > most) {
    const lacksPercentSign = readNumber(amount) !== undefined && Number(bound) <= 100;
    const remedy = lacksPercentSign ? ` If you mean a percentage, write '${sign} ${amount}%'.` : '';
    throw new ScenarioError(path, `accepts a comparison such as ${example}, not ${quote(text)}.${remedy}`);
  }
  // 99.9% must be the same number as 0.999.
  const exact = Number(bound.toPrecision(12));
  return {
    metric,
    written: `${sign} ${amount}`,
    limit: exact,
    holds: (figure) => COMPARISONS[sign as keyof typeof COMPARISONS](figure, exact),
  };
}

/**
 * A variant is not judged on a metric that it lacks, such as the hit rate of a cache that it removed. A kind of
 * traffic that sent no requests is not judged on its worst minute.
 */
export function checkExpectations(bounds: Bound[], results: VariantResult[]): Expectation[] {
  return results.flatMap(({ variant, metrics, ranges, stopped_at_ms }) =>
    bounds.flatMap(({ metric, written, holds }) => {
      const hasNoRequests = metrics[metric] === null && isByMinute(metric);
      if (metrics[metric] === undefined || hasNoRequests) return [];
      // The bound must hold at every seed. If it does not, the figure of a seed that missed is reported.
      const figures = [metrics[metric], ...(ranges?.[metric] ?? [])];
      const miss = figures.find((figure) => (figure === null ? !isByMinute(metric) : !holds(figure)));
      // The figures of a run that was stopped early can promise nothing.
      const met = miss === undefined && stopped_at_ms === undefined;
      return { variant, metric, bound: written, figure: miss === undefined ? metrics[metric] : miss, met };
    }),
  );
}
