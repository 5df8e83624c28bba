import { formatMetric } from '../../../shared/engine/metrics.ts';
import type { Report } from '../../../shared/engine/report.ts';
import type { Progress } from '../../http/progress.ts';
import type { Starter } from '../../http/scenario-routes.ts';
import type { AdviceActivity, CaseActivity, WorkshopStep } from '../../lab/room/steps/step.ts';
import type { Advice, TrialOutcome } from '../../tools/advise/advice.ts';
import { ask, askWithProgress } from '../api.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import { read, write } from '../stored.ts';
import { linkTo } from '../use-place.ts';
import { type AsyncTask, useTask } from '../use-task.ts';
import { type Bar, BarList } from './bar-list.tsx';
import { TimelineRows, type TimelineRowsProps, timelineRowsOf } from './timeline-rows.tsx';

export type Simulated = TimelineRowsProps | Bar[];

const STORED = 'presented-results';

async function barsOf(
  { starter, labels }: AdviceActivity,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<Bar[]> {
  const { starters } = await ask<{ starters: Starter[] }>('scenarios/starters', {}, signal);
  const { text } = starters.find(({ name }) => name === starter) as Starter;
  const advice = await askWithProgress<Advice>(
    'scenarios',
    { do: 'advise', defences: 'all' },
    signal,
    onProgress,
    text,
  );
  const barOf = (label: string, { meets, metrics }: TrialOutcome) => ({
    label,
    figure: formatMetric('success_rate', metrics.success_rate),
    length: metrics.success_rate ?? 0,
    isMarked: meets === true,
  });
  const defenceNamed = (name: string) => advice.defences.find(({ names }) => names.join() === name) as TrialOutcome;
  return [
    barOf('No change', advice),
    ...Object.entries(labels).map(([name, label]) => barOf(label, defenceNamed(name))),
  ];
}

/** Runs a step's simulation while the room still votes. The presenter's browser keeps the result as long as the room. */
export function useSimulation(room: string, { id, activity }: WorkshopStep): AsyncTask<Simulated> {
  function kept(): Record<string, Simulated> {
    const stored = read(STORED, { room, results: {} });
    return stored.room === room ? stored.results : {};
  }
  const known = kept()[id];
  const isSimulated = activity.kind === 'case' || activity.kind === 'advice';
  const run = useTask(
    id,
    known || !isSimulated
      ? undefined
      : async (signal, onProgress) => {
          const result =
            activity.kind === 'advice'
              ? await barsOf(activity, signal, onProgress)
              : timelineRowsOf(
                  activity,
                  await askWithProgress<Report>(`cases/${activity.id}`, activity.params, signal, onProgress),
                );
          write(STORED, { room, results: { ...kept(), [id]: result } });
          return result;
        },
  );
  return { ...run, result: known };
}

export function Simulation({ run: { result, progress, error } }: { run: AsyncTask<Simulated> }) {
  if (Array.isArray(result)) return <BarList title="Requests that were served" bars={result} />;
  if (result) return <TimelineRows {...result} />;
  if (error) return <ErrorNote error={error} />;
  return (
    <label>
      The simulation is running. <progress value={progress} />
    </label>
  );
}

/** Where someone can see all of a step's results, and change its numbers. */
export function DetailsLink({ activity }: { activity: CaseActivity | AdviceActivity }) {
  return activity.kind === 'case' ? (
    <a href={linkTo(`cases/${activity.id}`, activity.params)}>See every chart, and try other numbers</a>
  ) : (
    <a href={linkTo('system')}>Put in your own numbers</a>
  );
}
