import { plural } from '../../../shared/stats/format.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { CallerDetail } from '../../lab/schemas.ts';
import { Lanes, type Span } from './lanes.tsx';

const OUTCOMES = ['computed', 'coalesced', 'stale', 'hit'] as const;
const MOST_ROWS = 100;
/** The one caller that computes for two thousand must not vanish. */
const THINNEST_GROUP = 0.04;

/** A caller that has no `started_ms` yet is queued until its `ended_ms`, which is then the present. */
function spansOf({ outcome, arrived_ms, ended_ms, admitted_ms = ended_ms, started_ms }: CallerDetail): Span[] {
  if (outcome !== 'computed') {
    const state = outcome === 'coalesced' ? 'waiting' : outcome === 'hit' ? 'cached' : 'stale';
    return [{ state, from: arrived_ms, to: ended_ms }];
  }
  const spans: Span[] = [
    { state: 'waiting', from: arrived_ms, to: admitted_ms },
    { state: 'queued', from: admitted_ms, to: started_ms ?? ended_ms },
  ];
  return started_ms === undefined ? spans : [...spans, { state: 'origin', from: started_ms, to: ended_ms }];
}

/** A row per caller. In a big burst, evenly chosen callers stand for those around them. */
function lanesFor(callers: CallerDetail[]) {
  return OUTCOMES.flatMap((outcome) => {
    const group = callers.filter((caller) => caller.outcome === outcome).sort((a, b) => a.arrived_ms - b.arrived_ms);
    const share = group.length / callers.length;
    const count = Math.min(group.length, Math.ceil(share * MOST_ROWS));
    return times(count, (row) => ({
      spans: spansOf(group[Math.ceil(((row + 1) * group.length) / count) - 1] as CallerDetail),
      weight: Math.max(share, THINNEST_GROUP) / count,
    }));
  });
}

interface CallersProps {
  callers: CallerDetail[];
  spanMs: number;
  /** The cost of a refresh that the callers left behind them. */
  refreshMs?: number;
}

export function Callers({ callers, spanMs, refreshMs }: CallersProps) {
  const weight = Math.max(1 / callers.length, THINNEST_GROUP);
  const refresh = refreshMs ? [{ spans: [{ state: 'refresh' as const, from: 0, to: refreshMs }], weight }] : [];
  const label = `${plural(callers.length, 'caller')} on a time axis`;
  return <Lanes lanes={[...refresh, ...lanesFor(callers)]} to={spanMs} label={label} />;
}
