import { formatMs, plural } from '../../../shared/stats/format.ts';
import { roundStep } from '../../../shared/stats/histogram.ts';
import { sum, times } from '../../../shared/stats/numbers.ts';
import type { CallerDetail } from '../../lab/schemas.ts';

const STATES = {
  queued: 'queued for a connection',
  origin: 'at the origin',
  waiting: 'waiting on a flight or lock',
  cached: 'served from cache',
};
const OUTCOMES = ['computed', 'coalesced', 'stale', 'hit'] as const;
/** In percent of the axis. An answer from the cache takes no time, and must still show. */
const NARROWEST = { computed: 1, coalesced: 1, stale: 3, hit: 3 };
const MOST_ROWS = 100;
/** The one caller that computes for two thousand must not vanish. */
const THINNEST_GROUP = 0.04;

function spans({
  outcome,
  arrived_ms,
  admitted_ms = 0,
  started_ms = 0,
  ended_ms,
}: CallerDetail): [keyof typeof STATES, number, number][] {
  if (outcome === 'coalesced') return [['waiting', arrived_ms, ended_ms]];
  if (outcome !== 'computed') return [['cached', arrived_ms, ended_ms]];
  return [
    ['waiting', arrived_ms, admitted_ms],
    ['queued', admitted_ms, started_ms],
    ['origin', started_ms, ended_ms],
  ];
}

/** A row per caller. In a big burst, evenly chosen callers stand for those around them. */
function rowsFor(callers: CallerDetail[]) {
  const rows = OUTCOMES.flatMap((outcome) => {
    const group = callers.filter((caller) => caller.outcome === outcome).sort((a, b) => a.ended_ms - b.ended_ms);
    const share = group.length / callers.length;
    const count = Math.min(group.length, Math.ceil(share * MOST_ROWS));
    return times(count, (row) => ({
      caller: group[Math.ceil(((row + 1) * group.length) / count) - 1] as CallerDetail,
      weight: Math.max(share, THINNEST_GROUP) / count,
    }));
  });
  const total = sum(rows.map(({ weight }) => weight));
  let bottom = 0;
  return rows.map(({ caller, weight }) => {
    const height = (100 * weight) / total;
    bottom += height;
    return { caller, top: bottom - height, height };
  });
}

export function Callers({ callers, spanMs }: { callers: CallerDetail[]; spanMs: number }) {
  const percent = (ms: number) => (100 * ms) / spanMs;
  const step = roundStep(spanMs, 4);
  const fill = callers.length <= 40 ? 0.8 : 1;
  return (
    <figure>
      <svg
        class="callers"
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${plural(callers.length, 'caller')} on a time axis`}
      >
        {rowsFor(callers).flatMap(({ caller, top, height }) =>
          spans(caller).map(([state, from, to], at, all) => {
            const isLast = at === all.length - 1;
            const width = Math.max(percent(to - from), isLast ? NARROWEST[caller.outcome] : 0);
            return (
              <rect
                key={`${top} ${state}`}
                class={state}
                x={Math.min(percent(from), 100 - width)}
                y={top}
                width={width}
                height={height * fill}
              />
            );
          }),
        )}
      </svg>
      <figcaption class="axis">
        {times(Math.floor((0.9 * spanMs) / step) + 1, (tick) => (
          <span key={tick} style={{ left: `${percent(tick * step)}%` }}>
            {formatMs(tick * step)}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

export function CallerLegend() {
  return (
    <ul class="legend">
      {Object.entries(STATES).map(([state, meaning]) => (
        <li key={state}>
          <i class={state} /> {meaning}
        </li>
      ))}
    </ul>
  );
}
