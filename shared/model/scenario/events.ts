import type { z } from 'zod';
import { formatDuration } from '../../stats/format.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { isGroup, type Path } from './patch.ts';
import { demand } from './scenario-error.ts';
import { decimal, group, oneOf, share, time, value, whole } from './values.ts';

const changedKeys = value('the keys that it changes', { $ref: '#/definitions/change' }, (written) =>
  isGroup(written) ? written : undefined,
) as unknown as z.ZodType<Record<string, unknown>, object>;

export const event = group({
  at: time(0).describe('When it happens.'),
  do: oneOf('flush', 'crash', 'stall', 'slow', 'deploy', 'change').describe('What happens.'),
  target: oneOf('shared_cache', 'local_cache', 'edge_cache', 'origin', 'replica')
    .optional()
    .describe('What it happens to.'),
  share: share(0.0001)
    .optional()
    .describe("The part of its target that is hit: a fixed set of a cache's keys, or so many of the replicas."),
  for: time(0)
    .optional()
    .describe('How long a crash, a stall or a slow spell lasts, or each batch of a deploy is out of service.'),
  factor: decimal(1, 10_000).optional().describe('How many times longer each call takes.'),
  batch: whole(1, 1000).optional().describe('How many replicas a deploy restarts at a time. Default: all.'),
  every: time(0).optional().describe('The time from the start of one batch to that of the next. Default: for.'),
  set: changedKeys.optional().describe('What a change sets from then on, written as a variant is.'),
});

/** Once it has been checked, only a change has no target. */
export type ScenarioEvent = z.output<typeof event>;

const DETAILS = ['share', 'for', 'factor', 'batch', 'every', 'set'] as const;
type Detail = (typeof DETAILS)[number];

/** Each kind's target if it names none, and what else it is told. A stage says which kinds it accepts. */
const KINDS: Record<
  ScenarioEvent['do'],
  { target?: ScenarioEvent['target'] | 'last cache'; needs: Detail[]; takes?: Detail[] }
> = {
  flush: { target: 'last cache', needs: [], takes: ['share'] },
  crash: { target: 'last cache', needs: ['for'], takes: ['share'] },
  stall: { target: 'origin', needs: ['for'], takes: ['share'] },
  slow: { target: 'origin', needs: ['for', 'factor'] },
  deploy: { target: 'replica', needs: [], takes: ['share', 'for', 'batch', 'every'] },
  change: { needs: ['set'] },
};

export function withTarget(written: ScenarioEvent, lastCache: ScenarioEvent['target'] = 'shared_cache'): ScenarioEvent {
  const usual = KINDS[written.do].target;
  return { ...written, target: written.target ?? (usual === 'last cache' ? lastCache : usual) };
}

/** As a sentence names it. */
export const nounOf = (event: ScenarioEvent) => (event.do === 'slow' ? 'slowdown' : event.do);

/** The settings that hold at a time. */
export function phaseAt<Phase extends { since: number }>({ phases }: { phases: Phase[] }, time: number): Phase {
  return phases.findLast(({ since }) => since <= time) as Phase;
}

export function replicasHitBy(event: ScenarioEvent, replicas: number): number {
  if (event.share === undefined) return event.do === 'deploy' ? replicas : 1;
  return Math.max(1, Math.round(event.share * replicas));
}

export function endOf(event: ScenarioEvent, replicas: number): number {
  const { at, for: lastsMs = 0, batch = replicas, every = lastsMs } = event;
  return at + (Math.ceil(replicasHitBy(event, replicas) / batch) - 1) * every + lastsMs;
}

interface Eventful {
  events: ScenarioEvent[];
  traffic: Record<string, TrafficSettings>;
}

/** Without steady traffic there is nothing to measure a recovery by. */
function measurableEvents({ events, traffic }: Eventful): ScenarioEvent[] {
  const isSteady = Object.values(traffic).some(({ rps }) => rps?.some((point) => point.rps > 0));
  return isSteady ? events.toSorted((a, b) => a.at - b.at) : [];
}

/** The event from whose end recovery is measured. */
export const triggerOf = (scenario: Eventful): ScenarioEvent | undefined => measurableEvents(scenario)[0];

/** The change from which recovery is also measured: the first that follows the trigger, or else the trigger itself. */
export function remedyOf(scenario: Eventful): ScenarioEvent | undefined {
  const [trigger, ...later] = measurableEvents(scenario);
  return [...later, trigger].find((event) => event?.do === 'change');
}

const HINTS: Record<string, string> = { 'change for': ' To undo a change, add a second one.' };

/** `targets` are the stages that accept this kind of event. */
export function checkEvent(event: ScenarioEvent, path: Path, duration: number, targets: string[]): void {
  const { needs, takes = [] } = KINDS[event.do];
  demand(event.at < duration, [...path, 'at'], `is not before the end of the run, at ${formatDuration(duration)}.`);
  demand(
    !event.target || targets.includes(event.target),
    [...path, 'target'],
    targets.length > 0
      ? `of a ${event.do} can only be ${targets.join(' or ')}.`
      : `does not apply to do: ${event.do}. Name the keys under set.`,
  );
  for (const detail of DETAILS) {
    if (event[detail] === undefined)
      demand(!needs.includes(detail), [...path, detail], `is required for a ${event.do}.`);
    else
      demand(
        [...needs, ...takes].includes(detail),
        [...path, detail],
        `does not apply to do: ${event.do}.${HINTS[`${event.do} ${detail}`] ?? ''}`,
      );
  }
  demand(
    !event.set || Object.keys(event.set).length > 0,
    [...path, 'set'],
    'is empty. Name the keys that change, as in set: { app: { pool: 20 } }.',
  );
  demand(
    !event.share || event.target !== 'origin',
    [...path, 'share'],
    'means nothing for the origin, which has no parts. To take some of its cores away, use a change that sets origin.cores.',
  );
  demand(
    !event.batch || (event.every ?? event.for) !== undefined,
    [...path, 'every'],
    'is required for a deploy in batches, unless it has for.',
  );
  demand(!event.every || event.batch, [...path, 'batch'], 'is required for a deploy in batches.');
}
