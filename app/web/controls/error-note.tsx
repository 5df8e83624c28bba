import type { ErrorReply } from '../../http/errors.ts';

/** For the error of a task, which is tried again by itself where that may help. */
export function ErrorNote({ error }: { error: ErrorReply | undefined }) {
  if (!error) return null;
  return (
    <p class="error" role="alert">
      {error.error} {error.retry_after_ms !== undefined && 'This page keeps trying.'}
    </p>
  );
}
