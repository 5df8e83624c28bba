import type { Report } from '../../../shared/engine/report.ts';
import type { Starter } from '../../http/scenario-routes.ts';
import type { Activity } from '../../lab/room/workshop.ts';
import type { Advice } from '../../tools/advise/advice.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { ask, askWithProgress } from '../api.ts';
import { Scores } from '../cases/scoreboard.tsx';
import { Timelines } from '../cases/timelines.tsx';
import { ErrorNote } from '../controls/error-note.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { Answers, DefenceTable } from '../system/advice-view.tsx';
import { linkTo } from '../use-place.ts';
import { type Task, useTask } from '../use-task.ts';

// The presenter's browser runs these as the other pages do. A run is deterministic, so a reload shows the same.

function Waiting({ run }: { run: Task<unknown> }) {
  return (
    <div class="toolbar">
      <RunProgress run={run} />
      <ErrorNote error={run.error} />
    </div>
  );
}

export function CaseRun({ activity }: { activity: Extract<Activity, { kind: 'case' }> }) {
  const { id, params, metric } = activity;
  const run = useTask<{ description: CaseDescription; report: Report }>(activity, async (signal, onProgress) => {
    const { cases } = await ask<{ cases: CaseDescription[] }>('cases', {}, signal);
    const report = await askWithProgress<Report>(`cases/${id}`, params, signal, onProgress);
    return { description: cases.find((described) => described.id === id) as CaseDescription, report };
  });
  if (!run.result) return <Waiting run={run} />;
  return (
    <>
      <section class="scoreboard">
        <Scores {...run.result} focus={{ metric }} />
      </section>
      <Timelines report={run.result.report} />
      <a href={linkTo(`cases/${id}`, { ...params, metric })}>Try other numbers</a>
    </>
  );
}

export function AdviceRun({ activity }: { activity: Extract<Activity, { kind: 'advice' }> }) {
  const run = useTask<{ text: string; advice: Advice }>(activity, async (signal, onProgress) => {
    const { starters } = await ask<{ starters: Starter[] }>('scenarios/starters', {}, signal);
    const { text } = starters.find(({ name }) => name === activity.starter) as Starter;
    return { text, advice: await askWithProgress<Advice>('scenarios', { do: 'advise' }, signal, onProgress, text) };
  });
  // Three answers and the table fill a projector.
  const { survival, headroom, defence } = run.result?.advice.answers ?? run.answers ?? {};
  const answers = <Answers answers={{ survival, headroom, defence }} />;
  if (!run.result)
    return (
      <>
        {answers}
        <Waiting run={run} />
      </>
    );
  const { advice } = run.result;
  return (
    <>
      {answers}
      <p>
        <a href={linkTo('system', { text: run.result.text })}>Put in your own numbers</a>
      </p>
      <DefenceTable advice={advice} defences={advice.defences.filter(({ names }) => names.length === 1)} />
    </>
  );
}
