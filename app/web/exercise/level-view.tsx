import { type Level, levels, obstacle } from '../../tools/check-file/levels.ts';
import { describePlace } from '../../tools/check-file/uncheckable-error.ts';
import type { CheckRun } from './check-in-worker.ts';
import { FailureView } from './failure-view.tsx';
import { sourceOf } from './sources.ts';

interface LevelViewProps {
  number: number;
  checked: CheckRun | undefined;
  /** The editor's code is no longer the one that was checked. */
  isOutdated: boolean;
  onGo(level: number): void;
  onAdopt(code: string): void;
}

export function LevelView({ number, checked, isOutdated, onGo, onAdopt }: LevelViewProps) {
  const { title, harm, task, hint, file } = levels[number - 1] as Level;
  const isPassed = checked?.results !== undefined && !obstacle(checked.results, number);
  return (
    <section class="level">
      <h1>
        Level {number}: {title}
      </h1>
      <p>{harm}</p>
      <p>
        <b>{task}</b>
      </p>
      <div class={isPassed && !isOutdated ? 'panel best' : 'panel'} aria-live="polite">
        {checked && !(isPassed && isOutdated) ? (
          <Result number={number} checked={checked} onGo={onGo} />
        ) : (
          <p class="muted">The code in the editor has not been checked yet.</p>
        )}
      </div>
      <details>
        <summary>Hint</summary>
        <p>{hint}</p>
      </details>
      <details open={isPassed}>
        <summary>A solution</summary>
        <pre>{sourceOf(file)}</pre>
        <button type="button" onClick={() => onAdopt(sourceOf(file))}>
          Put it in the editor
        </button>{' '}
        <small>A copy of your own code is kept below the editor.</small>
      </details>
    </section>
  );
}

function Result({
  number,
  checked: { results = [], fault },
  onGo,
}: Pick<LevelViewProps, 'number' | 'onGo'> & { checked: CheckRun }) {
  if (fault) {
    return (
      <p class="error">
        {fault.place && `At ${describePlace(fault.place)}: `}
        {fault.message}
      </p>
    );
  }
  const failed = obstacle(results, number);
  if (!failed) {
    return number === levels.length ? (
      <>
        <h2>✓ You have passed every level.</h2>
        <p>
          Before you use it in production, note that no level tests a failing store, or one instance invalidating while
          another loads. The command below the editor tries those too.
        </p>
      </>
    ) : (
      <div class="heading">
        <h2>✓ Passed</h2>
        <button type="button" class="primary" onClick={() => onGo(number + 1)}>
          Next level
        </button>
      </div>
    );
  }
  const { name, failure, skipped, expects, hint } = failed;
  const itsLevel = levels.findIndex(({ checks }) => checks.includes(name)) + 1;
  const isTheTask = levels[number - 1]?.checks[0] === name;
  return (
    <>
      <h2 class="error">{failure?.problem ?? `This cannot be checked: ${skipped}. Change that first.`}</h2>
      <p class="muted">
        <code>{name}</code>
        {itsLevel < number && `, from level ${itsLevel},`} expects that {expects}. {failure && !isTheTask && hint}
      </p>
      {failure && <FailureView failure={failure} />}
    </>
  );
}
