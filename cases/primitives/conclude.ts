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
  if (deadlocks) return 'the threads deadlocked';
  if (failed) return `${plural(failed, 'caller')} got no value`;
  if (origin_computations !== 1) return `there were ${plural(origin_computations ?? 0, 'computation')}`;
  if (blocked_other_keys) return 'a caller of another key was blocked';
  if (gil_waiters)
    return `there was one computation only because ${plural(gil_waiters, 'caller')} queued for the interpreter lock`;
  return coalesced_waiters ? undefined : 'there was one computation only because no two callers overlapped';
}

export function conclude(results: VariantResult[]): string {
  const faults = results.flatMap(({ variant, metrics }) =>
    fault(metrics) ? `With ${variant}, ${fault(metrics)}.` : [],
  );
  if (faults.length > 0) return faults.join(' ');
  return `Every variant made 1 computation, and ${plural(results[0]?.metrics.coalesced_waiters ?? 0, 'caller')} waited for its result.`;
}
