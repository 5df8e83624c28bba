import { useEffect, useRef, useState } from 'preact/hooks';
import type { SafeRegion } from '../../tools/advise/safe-region.ts';
import { type Briefing, briefingPage, PAGE_PARTS } from '../../tools/briefing/briefing.ts';
import { shellWord } from '../../tools/io/command-line.ts';
import { apiUrl, asErrorReply, askForText, askWithProgress, type Query } from '../api.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import { download, Reproduce } from '../controls/reproduce.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { type AsyncTask, useTask } from '../use-task.ts';
import { AnswerList, type OnApply } from './advice-view.tsx';
import { Findings } from './findings.tsx';

export const FILE_NAME = 'scenario.yaml';

interface SystemResultsProps {
  run: AsyncTask<Briefing>;
  /** What the server was asked. */
  query: Query;
  /** It changes with each run. */
  trigger: unknown;
  isOutdated: boolean;
  onApply: OnApply;
}

/** It scrolls itself into view, since the form and the editor fill a screen. */
export function SystemResults({ run, query, trigger, isOutdated, onApply }: SystemResultsProps) {
  const section = useRef<HTMLElement>(null);
  useEffect(() => section.current?.scrollIntoView(), [trigger]);
  const { result: briefing, progress, cancelled, answers, error } = run;
  return (
    <section class="system-results" ref={section}>
      <h2>
        {query.do === 'advise' ? 'The advice' : 'The results'}
        {query.variant && ` for ${query.variant}`}
      </h2>
      <RunProgress run={run} />
      <ErrorNote error={error && { ...error, error: `${error.line ? `Line ${error.line}: ` : ''}${error.error}` }} />
      <p class={briefing && isOutdated ? 'error' : 'muted'} role="status">
        {cancelled && 'Cancelled.'}
        {progress !== undefined &&
          (query.do === 'advise' ? 'Each answer appears here as soon as it is known.' : 'The simulation is running.')}
        {briefing && isOutdated && 'The scenario or the variant above has changed since this was run. Run it again.'}
      </p>
      {answers && <AnswerList answers={answers} />}
      {briefing && <Finished briefing={briefing} query={query} onApply={onApply} />}
    </section>
  );
}

function Finished({ briefing, query, onApply }: { briefing: Briefing; query: Query; onApply: OnApply }) {
  const [mapRequests, setMapRequests] = useState(0);
  const [failure, setFailure] = useState('');
  const asked = { do: 'map', variant: briefing.diagram?.variant ?? '' };
  const map = useTask<SafeRegion>(
    mapRequests,
    mapRequests > 0
      ? (signal, onProgress) => askWithProgress('scenarios', asked, signal, onProgress, briefing.scenario)
      : undefined,
  );
  const whole = { ...briefing, region: map.result };

  async function downloadReport(): Promise<void> {
    try {
      const parts = await Promise.all(PAGE_PARTS.map((name) => askForText(`assets/${name}`)));
      download('report.html', briefingPage(whole, parts), 'text/html');
      setFailure('');
    } catch (thrown) {
      setFailure(`The report was not downloaded. ${asErrorReply(thrown).error}`);
    }
  }

  return (
    <>
      <Findings briefing={whole} onApply={onApply}>
        <div class="toolbar actions">
          {!map.result && (
            <button type="button" disabled={map.progress !== undefined} onClick={() => setMapRequests(mapRequests + 1)}>
              Map where it is safe
            </button>
          )}
          <button type="button" onClick={downloadReport}>
            Download report
          </button>
          {!map.result && (
            <small>
              The map shows the result for different request rates and query times. Once drawn, it is included in the
              report.
            </small>
          )}
        </div>
        <RunProgress run={map} />
        <ErrorNote error={failure ? { error: failure } : map.error} />
      </Findings>
      <Reproduce
        commands={{
          curl: `curl --data-binary @${FILE_NAME} ${shellWord(apiUrl('scenarios', query))}`,
          CLI: briefing.command,
        }}
        fileName="report.json"
        json={briefing.result}
      />
    </>
  );
}
