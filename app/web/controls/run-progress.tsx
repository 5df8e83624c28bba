import type { AsyncTask } from '../use-task.ts';

/** It stays at the bottom of the screen, wherever the page is scrolled to. */
export function RunProgress({ run: { progress, queued, cancel } }: { run: AsyncTask<unknown> }) {
  if (progress === undefined) return null;
  return (
    <div class="run-progress toolbar">
      {progress > 0 ? <progress value={progress} aria-label="Progress" /> : <progress aria-label="Starting" />}
      <button type="button" onClick={cancel}>
        Cancel
      </button>
      {queued && <span class="muted">This run is waiting for others to end.</span>}
    </div>
  );
}
