import { useEffect, useState } from 'preact/hooks';
import type { Report } from '../../../shared/engine/report.ts';
import type { Checked, Starter } from '../../http/scenario-routes.ts';
import type { Advice } from '../../tools/advise/advice.ts';
import { type Briefing, briefingPage, PAGE_PARTS } from '../../tools/briefing/briefing.ts';
import { shellWord } from '../../tools/command-line.ts';
import { apiUrl, ask, askWithProgress } from '../api.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import { download, Reproduce } from '../controls/reproduce.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { type Place, visit } from '../use-place.ts';
import { useTask } from '../use-task.ts';
import { Answers } from './advice-view.tsx';
import { Editor } from './editor.tsx';
import { Findings } from './findings.tsx';
import { SystemDiagram } from './system-diagram.tsx';

const FIRST_STARTER = 'redis-restart.yaml';
const FILE_NAME = 'scenario.yaml';
const TYPING_PAUSE_MS = 300;

export function SystemView({ place }: { place: Place }) {
  const { result, error } = useTask('once', (signal) => ask<{ starters: Starter[] }>('scenarios/starters', {}, signal));
  if (!result) return error ? <ErrorNote error={error} /> : null;
  return <Workbench starters={result.starters} place={place} />;
}

const check = (text: string, signal: AbortSignal) => ask<Checked>('scenarios', { do: 'check' }, signal, text);

/** The address holds the text that was last run, so a link shares it. That part of an address reaches no server. */
function Workbench({ starters, place }: { starters: Starter[]; place: Place }) {
  const textOf = (wanted: string) => starters.find(({ name }) => name === wanted)?.text ?? '';
  const { text: visited = textOf(FIRST_STARTER), do: action } = place.query;
  const [text, setText] = useState(visited);
  useEffect(() => setText(visited), [place]);

  const checked = useTask(text, async (signal) => {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    return check(text, signal);
  });
  const run = useTask<Briefing>(
    place,
    action
      ? async (signal, onProgress) => ({
          ...(await check(visited, signal)),
          result: await askWithProgress<Report | Advice>('scenarios', { do: action }, signal, onProgress, visited),
          scenario: visited,
          command: `npx --no stampede ${action} ${FILE_NAME}`,
        })
      : undefined,
  );
  const briefing = run.result;
  // The last good diagram stays while the text is being checked, so that the page does not jump at each key.
  const [diagram, setDiagram] = useState<Checked['diagram']>();
  useEffect(() => checked.result && setDiagram(checked.result.diagram), [checked.result]);

  return (
    <>
      <h1>Your system</h1>
      <div class="toolbar actions">
        <select
          aria-label="Start from"
          value=""
          onInput={({ currentTarget: { value } }) => {
            // The text so far goes into the history first, so that Back brings it back.
            if (text !== visited) visit('system', { text });
            visit('system', { text: textOf(value) });
          }}
        >
          <option value="" disabled>
            Start from…
          </option>
          {starters.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <button type="button" class="primary" onClick={() => visit('system', { do: 'run', text })}>
          Run
        </button>
        <button type="button" class="primary" onClick={() => visit('system', { do: 'advise', text })}>
          Advise
        </button>
        <button type="button" disabled={!briefing} onClick={() => downloadReport(briefing as Briefing)}>
          Download report
        </button>
        <RunProgress run={run} />
        <span class="muted" role="status">
          {run.cancelled && 'Cancelled.'}
          {briefing && text !== visited && 'The results are for the text as it was. Run it again.'}
        </span>
      </div>
      <Editor text={text} error={checked.error ?? (text === visited ? run.error : undefined)} onInput={setText} />
      {diagram && !checked.error && <SystemDiagram diagram={diagram} />}
      {run.answers && <Answers answers={run.answers} />}
      {briefing && (
        <>
          <Findings {...briefing} />
          <Reproduce
            commands={{
              curl: `curl --data-binary @${FILE_NAME} ${shellWord(apiUrl('scenarios', { do: action as string }))}`,
              CLI: briefing.command,
            }}
            fileName="report.json"
            json={briefing.result}
          />
        </>
      )}
    </>
  );
}

async function downloadReport(briefing: Briefing): Promise<void> {
  const parts = await Promise.all(PAGE_PARTS.map(async (name) => (await fetch(apiUrl(`assets/${name}`))).text()));
  download('report.html', briefingPage(briefing, parts), 'text/html');
}
