import { useEffect, useState } from 'preact/hooks';
import type { ErrorReply } from '../../http/errors.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import { asErrorReply, post, type Query } from '../api.ts';

/** Longer than the server holds a request. A network that is lost without a word is noticed this way. */
const SILENCE_MS = 25_000;
const RETRY_MS = 1000;
/** The projector need not ask more often than it can be read. */
const PAUSE_MS = 60;

export interface Watched {
  state?: RoomState;
  /** `performance.now()` when the state arrived. */
  at: number;
  error?: ErrorReply;
}

/** Safari has `AbortSignal.any` only from 17.4. */
function watch(query: Query, signal: AbortSignal): Promise<RoomState> {
  const asking = new AbortController();
  const giveUp = () => asking.abort();
  const timer = setTimeout(giveUp, SILENCE_MS);
  signal.addEventListener('abort', giveUp);
  return post<RoomState>('rooms/watch', query, { signal: asking.signal, isLongPoll: true }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  });
}

/** Follows a room. Each reply is its whole state, so there is nothing to catch up on after a gap. */
export function useRoom(query: Query): Watched {
  const [watched, setWatched] = useState<Watched>({ at: 0 });
  const [wakings, setWakings] = useState(0);

  useEffect(() => {
    // A phone that slept or changed its network may hold a dead request.
    const wake = () => document.hidden || setWakings((count) => count + 1);
    const control = new AbortController();
    const { signal } = control;
    for (const event of ['online', 'visibilitychange']) addEventListener(event, wake, { signal });

    (async () => {
      for (let after = ''; !signal.aborted; ) {
        try {
          const state = await watch({ ...query, after }, signal);
          after = String(state.version);
          setWatched({ state, at: performance.now() });
        } catch (thrown) {
          if (signal.aborted) return;
          const error = asErrorReply(thrown);
          const mayPass = error.retry_after_ms !== undefined;
          setWatched((before) => ({ ...(mayPass ? before : { at: 0 }), error }));
          if (!mayPass) return;
          after = '';
        }
        await new Promise((resolve) => setTimeout(resolve, after ? PAUSE_MS : RETRY_MS));
      }
    })();
    return () => control.abort();
  }, [JSON.stringify(query), wakings]);

  return watched;
}
