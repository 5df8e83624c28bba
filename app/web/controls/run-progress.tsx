import type { Task } from '../use-task.ts';

export function RunProgress({ run: { progress, queued, cancel } }: { run: Task<unknown> }) {
  if (progress === undefined) return null;
  return (
    <>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
      {progress > 0 ? <progress value={progress} aria-label="Progress" /> : <progress aria-label="Starting" />}
      {queued && <span class="muted">Queued: waiting for other runs to end.</span>}
    </>
  );
}
