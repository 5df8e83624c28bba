import { javascript } from '@codemirror/lang-javascript';
import { useEffect, useRef, useState } from 'preact/hooks';
import { levels, levelsPassed } from '../../tools/check-file/levels.ts';
import { download } from '../controls/reproduce.tsx';
import { CodeEditor } from '../editor/code-editor.tsx';
import { useWork } from '../editor/use-work.ts';
import { Versions } from '../editor/versions.tsx';
import { tellLevel } from '../room/membership.ts';
import { useStored } from '../stored.ts';
import { useTask } from '../use-task.ts';
import { type CheckRun, checkInWorker } from './check-in-worker.ts';
import { LevelView } from './level-view.tsx';
import { isStarterOrSolution, sourceOf } from './sources.ts';

const FILE_NAME = 'my-cache.mjs';

/** The code lives in this browser alone. It is never in the address, so no link can make anyone run code. */
export function ExerciseView() {
  const work = useWork('exercise-code', sourceOf('starter'), isStarterOrSolution);
  const code = work.text;
  const [level, setLevel] = useStored('exercise-level', 1);
  const [submitted, submit] = useState({ code });
  const run = useTask(submitted, (signal) => checkInWorker(submitted.code, signal));
  // The last result stays while the next is on its way, so that the page does not jump. After Stop, no next one comes.
  const last = useRef<CheckRun | undefined>(undefined);
  last.current = run.cancelled ? undefined : (run.result ?? last.current);
  const checked = last.current;
  const passed = checked?.results ? levelsPassed(checked.results) : 0;
  useEffect(() => checked && tellLevel(passed), [checked]);
  const isRunning = run.progress !== undefined;
  const isOutdated = checked !== undefined && checked.code !== code;

  function adopt(other: string, by: string): void {
    work.replace(other, by);
    submit({ code: other });
  }

  return (
    <>
      <ol class="levels" aria-label="Levels">
        {levels.map(({ title }, at) => (
          <li key={title}>
            <button type="button" aria-current={at + 1 === level ? 'step' : undefined} onClick={() => setLevel(at + 1)}>
              {at < passed ? '✓' : at + 1} {title}
            </button>
          </li>
        ))}
      </ol>
      <div class={isOutdated ? 'exercise outdated' : 'exercise'}>
        <LevelView
          key={level}
          number={level}
          checked={checked}
          isOutdated={isOutdated}
          onGo={setLevel}
          onAdopt={(solution) => adopt(solution, `the solution of level ${level}`)}
        />
        <section class="workbench">
          <CodeEditor
            label="Your cache"
            language={javascript()}
            code={code}
            onInput={work.edit}
            onSubmit={() => submit({ code })}
          />
          <div class="toolbar">
            <button type="button" class="primary" onClick={() => submit({ code })}>
              Check
            </button>
            <button type="button" disabled={!isRunning} onClick={run.cancel}>
              Stop
            </button>
            <button type="button" onClick={() => download(FILE_NAME, code, 'text/javascript')}>
              Download
            </button>
            <button type="button" onClick={() => adopt(sourceOf('starter'), 'the starter')}>
              Start again
            </button>
            <span role="status" class="muted">
              {isRunning ? 'Checking…' : run.cancelled ? 'Stopped.' : isOutdated ? 'Edited since the last check.' : ''}
            </span>
          </div>
          <p class="beside-editor">
            {!isRunning &&
              !isOutdated &&
              checked &&
              `${passed >= level ? '✓ Passed' : 'Not passed'}: the result is above.`}
          </p>
          <Versions work={work} onRestore={(restored) => submit({ code: restored })} />
          <Reference />
        </section>
      </div>
    </>
  );
}

function Reference() {
  return (
    <ul class="reference">
      <li>
        <code>load(key)</code> asks the origin: the slow database that the cache protects.
      </li>
      <li>
        <code>store</code> stands for Redis. Await <code>get(key)</code>, <code>set(key, value, ttlMs)</code>,{' '}
        <code>delete(key)</code>, or <code>add(key, value, ttlMs)</code>, which stores only if the key is absent and
        returns whether it did.
      </li>
      <li>
        <code>console.log</code> writes into the timeline. Ctrl+Enter checks. Esc and then Tab leaves the editor.
      </li>
      <li>
        To run these checks and seven more, press Download and get your own copy of the lab: clone its repository, and
        run <code>npm ci</code> there with Node 20.19 or later. Put your file in that folder, and run{' '}
        <code>npx --no stampede check {FILE_NAME} --strict</code>.
      </li>
    </ul>
  );
}
