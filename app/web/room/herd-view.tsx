import { useState } from 'preact/hooks';
import { plural } from '../../../shared/stats/format.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { HerdState, TapReply } from '../../lab/room/schemas.ts';
import { HERD_ROUND } from '../../lab/room/workshop.ts';
import { shellWord } from '../../tools/io/command-line.ts';
import { asErrorReply, post } from '../api.ts';
import { browserId } from '../browser-id.ts';
import { Callers } from '../charts/callers.tsx';
import { LaneLegend } from '../charts/lanes.tsx';
import { ErrorNote } from '../controls/error-note.tsx';
import { useNow } from '../use-now.ts';
import { useTask } from '../use-task.ts';

const FRAME_MS = 100;
const TAPS_OF_ONE = 16;

interface HerdProps {
  room: string;
  herd: HerdState;
  /** When `herd` arrived. */
  at: number;
}

/** The server's time since the countdown ended, carried forward on this device's own clock. */
function useHerdTime({ herd, at }: HerdProps): number {
  return herd.now_ms + useNow(FRAME_MS) - at;
}

const isOver = (herd: HerdState, nowMs: number) => herd.is_over || nowMs > HERD_ROUND.openMs;

export function describeHerd({ taps, origin_computations, cache_hits }: HerdState): string {
  const late = cache_hits > 0 ? ` ${cache_hits} came late, and found the report cached.` : '';
  return `${plural(taps, 'tap')} caused ${plural(origin_computations, 'computation')}.${late}`;
}

export function TapButton(props: HerdProps) {
  const nowMs = useHerdTime(props);
  const [hasTapped, setHasTapped] = useState(props.herd.has_tapped ?? false);
  const { result, error } = useTask(
    hasTapped,
    hasTapped
      ? (signal) => post<TapReply>('rooms/tap', { room: props.room, member: browserId }, { signal })
      : undefined,
  );
  if (isOver(props.herd, nowMs) && !hasTapped) return <p>This round is over. The presenter can start another.</p>;
  return (
    <>
      <button type="button" class="primary tap" disabled={nowMs < 0 || hasTapped} onClick={() => setHasTapped(true)}>
        {nowMs < 0 ? Math.ceil(-nowMs / 1000) : !hasTapped ? 'Tap!' : result ? 'Done' : 'Waiting…'}
      </button>
      <p role="status">{result?.note}</p>
      <ErrorNote error={error} />
    </>
  );
}

/** For one person alone. A browser has only six connections, so these do not wait for their answers. */
export function ManyTaps({ room }: { room: string }) {
  const [error, setError] = useState('');
  const tap = () => post('rooms/tap', { room, wait: 'false' }).catch((thrown) => setError(asErrorReply(thrown).error));
  return (
    <>
      <button type="button" onClick={() => times(TAPS_OF_ONE, tap)}>
        Tap {TAPS_OF_ONE} times
      </button>
      <ErrorNote error={error ? { error } : undefined} />
    </>
  );
}

export function tapCommand(origin: string, room: string): string {
  return `curl -X POST ${shellWord(`${origin}/13/rooms/tap?room=${room}`)}`;
}

/** Every tap so far, with those that still wait drawn up to the present. */
export function HerdChart(props: HerdProps) {
  const nowMs = useHerdTime(props);
  const callers = (props.herd.callers ?? []).map(({ ended_ms = Math.max(nowMs, 0), ...caller }) => ({
    ...caller,
    ended_ms,
  }));
  const lastMs = Math.max(0, ...callers.map(({ ended_ms }) => ended_ms));
  const { origin_computations, coalesced_waiters, cache_hits } = props.herd;
  const counts = {
    origin: origin_computations,
    queued: origin_computations > HERD_ROUND.pool,
    waiting: coalesced_waiters,
    cached: cache_hits,
  };
  const states = (Object.keys(counts) as (keyof typeof counts)[]).filter((state) => counts[state]);
  if (callers.length === 0) {
    if (isOver(props.herd, nowMs)) return <p>Nobody tapped in this round.</p>;
    return <p class="countdown">{nowMs < 0 ? Math.ceil(-nowMs / 1000) : 'Tap!'}</p>;
  }
  return (
    <section class="herd">
      <h2>{describeHerd(props.herd)}</h2>
      <Callers
        callers={callers}
        spanMs={Math.ceil(Math.max(lastMs, HERD_ROUND.costMs + 1) / HERD_ROUND.costMs) * HERD_ROUND.costMs}
      />
      <LaneLegend states={states} />
    </section>
  );
}
