import { useEffect, useRef, useState } from 'preact/hooks';
import type { ErrorReply } from '../http/errors.ts';
import type { Progress } from '../http/progress.ts';
import { asErrorReply } from './api.ts';

/** `progress` is there, from 0 to 1, while it runs. */
export interface AsyncTask<T> extends Partial<Progress> {
  result?: T;
  error?: ErrorReply;
  cancelled?: boolean;
  cancel(): void;
}

type Work<T> = (signal: AbortSignal, onProgress: (progress: Progress) => void) => Promise<T>;

/**
 * Does the work, if any, whenever `trigger` changes, and again for as long as its error is one that may pass, such as
 * a server that is down. Work that is outdated or no longer shown is cancelled.
 */
export function useTask<T>(trigger: unknown, work: Work<T> | undefined): AsyncTask<T> {
  type State = Omit<AsyncTask<T>, 'cancel'>;
  const [told, setTold] = useState<{ trigger: unknown; state: State }>();
  const running = useRef<AbortController | undefined>(undefined);

  useEffect(() => {
    const control = new AbortController();
    running.current = control;
    const tell = (state: State) => control.signal.aborted || setTold({ trigger, state });
    const attempt = () =>
      control.signal.aborted ||
      work?.(control.signal, tell).then(
        (result) => tell({ result }),
        (thrown) => {
          const error = asErrorReply(thrown);
          if (error.retry_after_ms === undefined) return tell({ error });
          tell({ error, progress: 0 });
          return setTimeout(attempt, Math.max(error.retry_after_ms, 1000));
        },
      );
    attempt();
    return () => control.abort();
  }, [trigger]);

  const starting: State = work ? { progress: 0 } : {};
  return {
    ...(told && told.trigger === trigger ? told.state : starting),
    cancel() {
      running.current?.abort();
      setTold({ trigger, state: { cancelled: true } });
    },
  };
}
