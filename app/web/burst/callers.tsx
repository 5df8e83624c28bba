import { plural } from '../../../shared/stats/format.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { CallerDetail } from '../../lab/schemas.ts';
import { Lanes, type Span } from '../charts/lanes.tsx';

const OUTCOMES = ['computed', 'coalesced', 'stale', 'hit'] as const;
const MOST_ROWS = 100;
/** The one caller that computes for two thousand must not vanish. */
const THINNEST_GROUP = 0.04;

function spansOf({ outcome, arrived_ms, admitted_ms = 0, started_ms = 0, ended_ms }: CallerDetail): Span[] {
  if (outcome === 'coalesced') return [{ state: 'waiting', from: arrived_ms, to: ended_ms }];
  if (outcome !== 'computed') return [{ state: 'cached', from: arrived_ms, to: ended_ms }];
  return [
    { state: 'waiting', from: arrived_ms, to: admitted_ms },
    { state: 'queued', from: admitted_ms, to: started_ms },
    { state: 'origin', from: started_ms, to: ended_ms },
  ];
}

/** A row per caller. In a big burst, evenly chosen callers stand for those around them. */
function lanesFor(callers: CallerDetail[]) {
  return OUTCOMES.flatMap((outcome) => {
    const group = callers.filter((caller) => caller.outcome === outcome).sort((a, b) => a.ended_ms - b.ended_ms);
    const share = group.length / callers.length;
    const count = Math.min(group.length, Math.ceil(share * MOST_ROWS));
    return times(count, (row) => ({
      spans: spansOf(group[Math.ceil(((row + 1) * group.length) / count) - 1] as CallerDetail),
      weight: Math.max(share, THINNEST_GROUP) / count,
    }));
  });
}

export function Callers({ callers, spanMs }: { callers: CallerDetail[]; spanMs: number }) {
  return <Lanes lanes={lanesFor(callers)} to={spanMs} label={`${plural(callers.length, 'caller')} on a time axis`} />;
}
