import { formatDuration } from '../../../shared/stats/duration.ts';
import { roundStep } from '../../../shared/stats/histogram.ts';
import { sum, times } from '../../../shared/stats/numbers.ts';

const STATES = {
  queued: 'queued at the origin',
  origin: 'computing at the origin',
  waiting: 'waiting for another caller, a lock or the cache',
  cached: 'served from cache',
  stale: 'served an old value at once',
  refresh: 'refreshing in the background',
  failed: 'gets an error',
};

type State = keyof typeof STATES;

export interface Span {
  state: State;
  from: number;
  to: number;
}

interface Lane {
  /** Later ones are drawn over earlier ones. */
  spans: Span[];
  name?: string;
  /** Its height, against the others'. */
  weight?: number;
}

/** In percent of the axis. An answer from the cache takes no time, and must still show. */
const NARROWEST: Record<State, number> = {
  queued: 0,
  waiting: 0,
  origin: 1,
  refresh: 1,
  failed: 1.5,
  cached: 3,
  stale: 3,
};

/** Callers as rows on a time axis, which ends at `to` milliseconds. */
export function Lanes({ lanes, to, label }: { lanes: Lane[]; to: number; label: string }) {
  const percent = (ms: number) => (100 * ms) / to;
  const step = roundStep(to, 4);
  const fill = lanes.length <= 40 ? 0.8 : 1;
  const total = sum(lanes.map(({ weight = 1 }) => weight));
  const isNamed = lanes.some(({ name }) => name);
  let bottom = 0;
  return (
    <figure class={isNamed ? 'named-lanes' : undefined}>
      {isNamed && (
        <ol aria-hidden="true">
          {lanes.map(({ name }, row) => (
            <li key={row}>{name}</li>
          ))}
        </ol>
      )}
      <svg
        class="callers"
        style={isNamed ? { height: `${1.5 * lanes.length}rem` } : undefined}
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={label}
      >
        {lanes.flatMap(({ spans, weight = 1 }, row) => {
          const height = (100 * weight) / total;
          bottom += height;
          return spans.map((span, at) => {
            const width = Math.max(percent(span.to - span.from), NARROWEST[span.state], spans.length === 1 ? 1 : 0);
            const x = Math.min(percent(span.from), 100 - width);
            return (
              <rect
                key={`${row} ${at}`}
                class={span.state}
                x={x}
                y={bottom - height}
                width={width}
                height={height * fill}
              />
            );
          });
        })}
      </svg>
      <figcaption class="axis">
        {times(Math.floor((0.9 * to) / step) + 1, (tick) => (
          <span key={tick} style={{ left: `${percent(tick * step)}%` }}>
            {formatDuration(tick * step)}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

export function LaneLegend({ states }: { states: State[] }) {
  return (
    <ul class="legend">
      {states.map((state) => (
        <li key={state}>
          <i class={state} /> {STATES[state]}
        </li>
      ))}
    </ul>
  );
}
