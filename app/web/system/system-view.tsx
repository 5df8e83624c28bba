import { useState } from 'preact/hooks';
import type { Report } from '../../../shared/engine/report.ts';
import { withVariant } from '../../../shared/model/scenario/write-scenario.ts';
import type { Starter } from '../../http/scenario-routes.ts';
import type { Advice, AdvisedDefence } from '../../tools/advise/advice.ts';
import type { Briefing } from '../../tools/briefing/briefing.ts';
import { shellWord } from '../../tools/io/command-line.ts';
import { ask, askWithProgress } from '../api.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import { download } from '../controls/reproduce.tsx';
import { Versions } from '../editor/versions.tsx';
import { type Place, visit } from '../use-place.ts';
import { useTask } from '../use-task.ts';
import { FIRST_TEXT, formOf } from './form-fields.ts';
import { ScenarioEditor } from './scenario-editor.tsx';
import { SystemDiagram } from './system-diagram.tsx';
import { SystemForm } from './system-form.tsx';
import { FILE_NAME, SystemResults } from './system-results.tsx';
import { checkScenario, useChecked } from './use-checked.ts';
import { useScenarioText } from './use-scenario-text.ts';

export function SystemView({ place }: { place: Place }) {
  const { result, error } = useTask('once', (signal) => ask<{ starters: Starter[] }>('scenarios/starters', {}, signal));
  if (!result) return error ? <ErrorNote error={error} /> : null;
  return <Workbench starters={result.starters} place={place} />;
}

/** The address holds the text that was last run, so a link shares it. That part of an address reaches no server. */
function Workbench({ starters, place }: { starters: Starter[]; place: Place }) {
  const action = ['run', 'advise'].find((name) => name === place.query.do);
  const linkedVariant = place.query.variant ?? '';
  // A link that asks for a run and has no text means the scenario that the page starts with.
  const linked = place.query.text?.replace(/\r\n?/g, '\n') ?? (action && FIRST_TEXT);
  const work = useScenarioText(starters, linked);
  const [beganWithForm] = useState(() => formOf(linked ?? work.text) !== undefined);
  const checked = useChecked(work, place);
  const [example, setExample] = useState(starters[0]?.name);

  // A run has every variant, so there the chosen one decides only the diagram and the map.
  const query = { do: action ?? '', variant: action === 'run' ? '' : linkedVariant };
  const run = useTask<Briefing>(
    place,
    action && linked
      ? async (signal, onProgress) => ({
          ...(await checkScenario(linked, linkedVariant, signal)),
          result: await askWithProgress<Report | Advice>('scenarios', query, signal, onProgress, linked),
          scenario: linked,
          command: `npx --no stampede ${action} ${FILE_NAME}${query.variant && ` --variant ${shellWord(query.variant)}`}`,
        })
      : undefined,
  );

  function start(what: string): void {
    // A field that holds no number has not reached the text, so a run would use the number before it.
    const unfinished = document.querySelector<HTMLElement>('[open] > .system-form [aria-invalid=true]');
    if (unfinished) unfinished.focus();
    else if (work.text !== '') visit('system', { do: what, variant: checked.chosen, text: work.text });
  }

  function apply({ variant: name, label, patch_alone }: AdvisedDefence): void {
    const text = withVariant(linked as string, name, patch_alone);
    work.replace(text, `the scenario with ${label}`);
    visit('system', { do: 'advise', variant: name, text });
  }

  return (
    <>
      <h1>Your system</h1>
      <p class="introduction">
        Describe your service, and the lab simulates it. The form writes a <b>scenario</b>, a short text that you can
        then extend.
      </p>
      <div class="system-input">
        <section>
          <details open={beganWithForm}>
            <summary>Describe it in a form</summary>
            <SystemForm work={work} variant={checked.chosen} />
          </details>
        </section>
        <section>
          <div class="toolbar actions">
            <select aria-label="Example" value={example} onInput={(event) => setExample(event.currentTarget.value)}>
              {starters.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
            <button
              type="button"
              onClick={() =>
                work.replace(starters.find(({ name }) => name === example)?.text ?? '', `the example ${example}`)
              }
            >
              Open this example
            </button>
            <button type="button" onClick={() => download(FILE_NAME, work.text, 'text/yaml')}>
              Save as a file
            </button>
          </div>
          <ScenarioEditor text={work.text} error={checked.error} onInput={work.edit} onSubmit={() => start('advise')} />
          <Versions work={work} />
        </section>
      </div>
      <div class="system-actions">
        <div>
          <button type="button" class="primary" onClick={() => start('advise')}>
            Advise
          </button>
          <small>
            Advise tries many changes, and says whether the system survives, how much it can take and what to fix first.
          </small>
        </div>
        <div>
          <button type="button" onClick={() => start('run')}>
            Run
          </button>
          <small>Run simulates the scenario once as it is written, and draws what happens. This is quicker.</small>
        </div>
        {checked.variants.length > 1 && (
          <label class="field">
            The variant to judge
            <select value={checked.chosen} onInput={(event) => checked.choose(event.currentTarget.value)}>
              {checked.variants.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
      </div>
      {checked.diagram && !checked.error && (!action || work.text !== linked) && (
        <SystemDiagram diagram={checked.diagram} />
      )}
      {action && (
        <SystemResults
          run={run}
          query={query}
          trigger={place}
          isOutdated={work.text !== linked || !['', run.result?.diagram?.variant].includes(checked.chosen)}
          onApply={apply}
        />
      )}
    </>
  );
}
