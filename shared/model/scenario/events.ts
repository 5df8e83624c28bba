import { formatDuration } from '../../stats/format.ts';
import type { Path } from './patch.ts';
import { ScenarioError } from './scenario-error.ts';
import type { Scenario, ScenarioEvent } from './schema.ts';

export type Target = NonNullable<ScenarioEvent['target']>;
type Detail = 'for' | 'factor' | 'batch' | 'every';

/** What each event can happen to, with the default first, and what else it is told. */
const KINDS: Record<ScenarioEvent['do'], { targets: Target[]; needs: Detail[]; takes?: Detail[] }> = {
  flush: { targets: ['shared_cache', 'local_cache'], needs: [] },
  crash: { targets: ['shared_cache', 'local_cache', 'replica'], needs: ['for'] },
  stall: { targets: ['origin', 'shared_cache', 'replica'], needs: ['for'] },
  slow: { targets: ['origin'], needs: ['for', 'factor'] },
  deploy: { targets: ['replica'], needs: [], takes: ['batch', 'every'] },
};

export function isPresent(target: Target, { shared_cache, app }: Scenario): boolean {
  return target === 'shared_cache' ? Boolean(shared_cache) : target !== 'local_cache' || Boolean(app.local_cache);
}

export function targetOf(event: ScenarioEvent, { shared_cache, app }: Scenario): Target {
  const usual = KINDS[event.do].targets[0] as Target;
  return event.target ?? (usual === 'shared_cache' && !shared_cache && app.local_cache ? 'local_cache' : usual);
}

export function endOf(event: ScenarioEvent, { app }: Scenario): number {
  const laterBatches = Math.ceil(app.replicas / (event.batch ?? app.replicas)) - 1;
  return event.at + (event.for ?? laterBatches * (event.every ?? 0));
}

/** The event from whose end recovery is measured. Without steady traffic there is nothing to measure it by. */
export function triggerOf({ events, traffic }: Scenario): ScenarioEvent | undefined {
  const isSteady = Object.values(traffic).some(({ rps }) => rps?.some((point) => point.rps > 0));
  return isSteady ? events.toSorted((a, b) => a.at - b.at)[0] : undefined;
}

export function checkEvent(event: ScenarioEvent, path: Path, scenario: Scenario): void {
  const refuse = (key: string, problem: string) => {
    throw new ScenarioError([...path, key], problem);
  };
  const { targets, needs, takes = [] } = KINDS[event.do];
  if (event.at >= scenario.duration)
    refuse('at', `is not before the end of the run, at ${formatDuration(scenario.duration)}.`);
  if (event.target && !targets.includes(event.target))
    refuse('target', `of a ${event.do} can only be ${targets.join(' or ')}.`);
  for (const detail of ['for', 'factor', 'batch', 'every'] as const) {
    if (event[detail] === undefined && needs.includes(detail)) refuse(detail, `is required for a ${event.do}.`);
    if (event[detail] !== undefined && ![...needs, ...takes].includes(detail))
      refuse(detail, `means nothing for a ${event.do}.`);
  }
  if (event.batch && event.every === undefined) refuse('every', 'is required for a deploy in batches.');
  if (event.every && !event.batch) refuse('batch', 'is required for a deploy in batches.');
}
