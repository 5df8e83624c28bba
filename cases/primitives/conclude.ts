import type { Metrics, VariantResult } from '../../shared/engine/report.ts';
import { plural } from '../../shared/stats/format.ts';

function fault({
  deadlocks,
  failed,
  origin_computations,
  blocked_other_keys,
  coalesced_waiters,
  gil_waiters,
}: Metrics): string | undefined {
  if (deadlocks) return 'deadlocked';
  if (failed) return `left ${plural(failed, 'caller')} without a value`;
  if (origin_computations !== 1) return `made ${plural(origin_computations ?? 0, 'computation')}`;
  if (blocked_other_keys) return 'blocked another key';
  if (gil_waiters) return `only looked right, for ${plural(gil_waiters, 'caller')} queued for the interpreter lock`;
  return coalesced_waiters ? undefined : 'only looked right, for nobody overlapped';
}

export function conclude(results: VariantResult[]): string {
  const faults = results.flatMap(({ variant, metrics }) => (fault(metrics) ? `${variant} ${fault(metrics)}` : []));
  if (faults.length > 0) return `${faults.join('; ')}.`;
  return `Every variant made 1 computation, with ${plural(results[0]?.metrics.coalesced_waiters ?? 0, 'waiter')}.`;
}
