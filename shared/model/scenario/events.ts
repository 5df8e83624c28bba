import type { z } from 'zod';
import { valueSchema } from '../../params/value-schema.ts';
import { serializeDuration } from '../../stats/duration.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { isGroup, type Path } from './patch.ts';
import { ensure } from './scenario-error.ts';
import { decimalNumber, fraction, group, oneOf, time, wholeNumber } from './values.ts';

const changedKeys = valueSchema({
  accepts: 'the keys that it changes',
  forms: [{ $ref: '#/definitions/change' }],
  read: (written) => (isGroup(written) ? written : undefined),
}) as unknown as z.ZodType<Record<string, unknown>, object>;

export const eventSchema = group({
  at: time(0).describe('When it happens.'),
  do: oneOf('flush', 'crash', 'stall', 'slow', 'deploy', 'change').describe('What happens.'),
  target: oneOf('shared_cache', 'local_cache', 'edge_cache', 'origin', 'replica')
    .optional()
    .describe('The part of the system that it affects.'),
  share: fraction(0.0001)
    .optional()
    .describe("How much of the target is affected: this share of a cache's keys, or of the replicas."),
  for: time(0)
    .optional()
    .describe(
      'How long a crash, a stall or a slowdown lasts. For a deploy, it is how long each batch is out of service.',
    ),
  factor: decimalNumber(1, 10_000).optional().describe('How many times longer each call takes.'),
  batch: wholeNumber(1, 1000)
    .optional()
    .describe('How many replicas a deploy restarts at a time. By default, all restart together.'),
  every: time(0)
    .optional()
    .describe('The time from the start of one batch to the start of the next. By default it equals `for`.'),
  set: changedKeys
    .optional()
    .describe('The keys that a change sets from then on, written in the same way as a variant.'),
});

/** After checking, every event but a change has a target. */
export type ScenarioEvent = z.output<typeof eventSchema>;

const DETAILS = ['share', 'for', 'factor', 'batch', 'every', 'set'] as const;
type Detail = (typeof DETAILS)[number];

/** The default target of each kind of event, and its required and optional keys. Each stage declares the kinds that it accepts. */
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

/** The event's name in a sentence. */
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

/** The change from which a second recovery time is measured: the first after the trigger, or else the trigger itself. */
export function mitigationOf(scenario: Eventful): ScenarioEvent | undefined {
  const [trigger, ...later] = measurableEvents(scenario);
  return [...later, trigger].find((event) => event?.do === 'change');
}

const HINTS: Record<string, string> = { 'change for': ' To undo a change, add a second one.' };

/** `targets` are the stages that accept this kind of event. */
export function checkEvent(event: ScenarioEvent, path: Path, duration: number, targets: string[]): void {
  const { needs, takes = [] } = KINDS[event.do];
  ensure(
    event.at < duration,
    [...path, 'at'],
    `must be before the run ends at ${serializeDuration(duration)}. Move the event earlier, or raise the duration.`,
  );
  ensure(
    !event.target || targets.includes(event.target),
    [...path, 'target'],
    targets.length > 0
      ? `of a ${event.do} can only be ${targets.join(' or ')}.`
      : `does not apply to do: ${event.do}. Name the keys under set.`,
  );
  for (const detail of DETAILS) {
    if (event[detail] === undefined)
      ensure(!needs.includes(detail), [...path, detail], `is required for a ${event.do}.`);
    else
      ensure(
        [...needs, ...takes].includes(detail),
        [...path, detail],
        `does not apply to do: ${event.do}.${HINTS[`${event.do} ${detail}`] ?? ''}`,
      );
  }
  ensure(
    !event.set || Object.keys(event.set).length > 0,
    [...path, 'set'],
    'is empty. Name the keys that change, as in set: { app: { pool: 20 } }.',
  );
  ensure(
    !event.share || event.target !== 'origin',
    [...path, 'share'],
    'does not apply to the origin, which is always affected as a whole. To take some of its cores away, use a change that sets origin.cores.',
  );
  ensure(
    !event.batch || (event.every ?? event.for) !== undefined,
    [...path, 'every'],
    'is required for a deploy in batches. Give the time between batches, as in every: 10s, or their downtime, as in for: 10s.',
  );
  ensure(
    !event.every || event.batch,
    [...path, 'batch'],
    'is required when the deploy has `every`. Give the number of replicas in each batch, as in batch: 2.',
  );
}
