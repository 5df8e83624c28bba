import type { Task } from '../use-task.ts';

export function RunProgress({ run: { progress, cancel } }: { run: Task<unknown> }) {
  if (progress === undefined) return null;
  return (
    <>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
      <progress value={progress} aria-label="Progress of the run" />
    </>
  );
}
