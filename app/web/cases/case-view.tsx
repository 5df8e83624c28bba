import { useState } from 'preact/hooks';
import type { Report } from '../../../shared/engine/report.ts';
import type { Progress } from '../../http/progress.ts';
import { flagOf, shellWord } from '../../tools/io/command-line.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { apiUrl, askWithProgress, type Query } from '../api.ts';
import { curlLab } from '../browser-id.ts';
import { Reproduce } from '../controls/reproduce.tsx';
import { linkTo, type Place } from '../use-place.ts';
import { useTask } from '../use-task.ts';
import { CaseForm } from './case-form.tsx';
import { Results } from './results.tsx';
import { Sweep } from './sweep.tsx';

const lessons = import.meta.glob<string>('../../../cases/*/README.md', { eager: true, import: 'default' });

function cliCommand(id: string, query: Query): string {
  const flags = Object.entries(query).map(([name, value]) =>
    name === 'clock' && value === 'live' ? ['--live'] : [flagOf(name), value],
  );
  return ['npx', '--no', 'stampede', 'run', id, ...flags.flat()].map(shellWord).join(' ');
}

export function CaseView({ description, place }: { description: CaseDescription; place: Place }) {
  const { id, curve, live_only } = description;
  const { metric: linked, ...query } = place.query;
  // Choosing a metric changes the address, but is no visit: nothing needs to run again.
  const [chosen, choose] = useState({ place, metric: linked });
  const focus = {
    metric: chosen.place === place ? chosen.metric : linked,
    onChoose(metric: string) {
      history.replaceState(null, '', linkTo(place.path, { ...query, metric }));
      choose({ place, metric });
    },
  };
  const running =
    <Reply extends object>(asked: Query) =>
    (signal: AbortSignal, onProgress: (progress: Progress) => void) =>
      askWithProgress<Reply>(`cases/${id}`, asked, signal, onProgress);

  // A live-only case takes real time and real processes, so it waits to be asked.
  const run = useTask(
    place,
    live_only && Object.keys(query).length === 0 ? undefined : running<Report | Report[]>(query),
  );
  const report = Array.isArray(run.result) ? undefined : run.result;
  const drawn = useTask(
    report,
    curve && report?.clock === 'virtual' ? running<Report[]>({ ...query, sweep: curve }) : undefined,
  );

  return (
    <>
      <h1>
        <code>{id}</code> {description.question}
      </h1>
      <CaseForm description={description} place={place} metric={focus.metric} run={run} />
      {Array.isArray(run.result) && (
        <Sweep description={description} reports={run.result} sweep={query.sweep ?? ''} focus={focus} />
      )}
      {report && (
        <Results description={description} report={report} focus={focus}>
          {curve && drawn.result && (
            <Sweep description={description} reports={drawn.result} sweep={curve} focus={focus} hasVerdicts={false} />
          )}
          {drawn.progress !== undefined && <progress value={drawn.progress} aria-label="Drawing the curve" />}
          {drawn.error && <p class="muted">The curve cannot be drawn for these parameters. {drawn.error.error}</p>}
        </Results>
      )}
      <section class="lesson">
        <h2>The lesson</h2>
        {/* Our own README, turned into HTML when the page is built. */}
        <div dangerouslySetInnerHTML={{ __html: lessons[`../../../cases/${id}/README.md`] ?? '' }} />
      </section>
      <Reproduce
        commands={{
          curl: `curl ${shellWord(apiUrl(`cases/${id}`, { ...query, lab: curlLab }))}`,
          CLI: cliCommand(id, query),
        }}
        fileName={`${id}.json`}
        json={run.result}
      />
    </>
  );
}
