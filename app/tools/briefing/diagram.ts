import { z } from 'zod';
import { coalesceOf } from '../../../shared/model/scenario/caches.ts';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import { targetOf } from '../../../shared/model/scenario/events.ts';
import type { CacheSettings, Scenario, ScenarioEvent } from '../../../shared/model/scenario/schema.ts';
import { peakRps } from '../../../shared/model/scenario/size.ts';
import type { TrafficSettings } from '../../../shared/model/scenario/traffic-schema.ts';
import { formatDuration, formatMs, formatNumber, plural } from '../../../shared/stats/format.ts';

const box = z.object({ title: z.string(), facts: z.array(z.string()), events: z.array(z.string()) });

export const diagram = z.object({
  variant: z.string(),
  stages: z.array(z.array(box)).describe('In the order in which a request meets them.'),
});

export type Diagram = z.output<typeof diagram>;
type Fact = string | false | 0 | undefined;

/** One variant of a scenario as boxes, each with its main settings and the events that hit it. */
export function diagramOf(written: object, variant: string): Diagram {
  const scenario = readDocument(written).variants.get(variant) as Scenario;
  const { traffic, app, shared_cache: shared, origin } = scenario;
  const boxOf = (title: string, facts: Fact[], target?: ScenarioEvent['target']) => ({
    title,
    facts: facts.flatMap((fact) => fact || []),
    events: scenario.events.filter((event) => targetOf(event, scenario) === target).map(eventFact),
  });
  const appFacts = [
    app.pool < Infinity && `${plural(app.pool, 'connection')} each`,
    app.max_loads < Infinity && `at most ${plural(app.max_loads, 'load')} each`,
    app.breaker && 'a breaker in each',
    app.bloom_filter && 'a Bloom filter',
  ];
  const originFacts = [
    origin.pool < Infinity ? `${plural(origin.pool, 'call')} at once` : 'any number of calls at once',
    origin.queue < Infinity && `a queue of ${formatNumber(origin.queue)}`,
  ];
  const stages = [
    Object.entries(traffic).map(([name, each]) => boxOf(name, trafficFacts(each, scenario))),
    [boxOf(plural(app.replicas, 'replica'), appFacts, 'replica')],
    app.local_cache && [boxOf('Local caches', cacheFacts(app.local_cache, scenario), 'local_cache')],
    shared && [boxOf('Shared cache', cacheFacts(shared, scenario), 'shared_cache')],
    [boxOf('Origin', originFacts, 'origin')],
  ];
  return { variant, stages: stages.filter((stage) => stage !== undefined) };
}

function trafficFacts(traffic: TrafficSettings, { duration }: Scenario): Fact[] {
  const { rps, crowd, cost, timeout, retry, cacheable } = traffic;
  return [
    rps && `${rps.length > 1 ? 'up to ' : ''}${formatNumber(peakRps([traffic], duration))} requests a second`,
    crowd && `a crowd of ${formatNumber(crowd.size)}`,
    `mean cost ${formatMs(cost.mean)}`,
    timeout && `timeout ${formatDuration(timeout)}`,
    retry?.times && `retries: ${retry.times < Infinity ? retry.times : 'unlimited'}`,
    !cacheable && 'goes past the caches',
  ];
}

function cacheFacts(cache: CacheSettings, scenario: Scenario): Fact[] {
  const coalesce = coalesceOf(cache, scenario);
  return [
    cache.ttl < Infinity ? `TTL ${formatDuration(cache.ttl)}` : 'no TTL',
    cache.capacity < Infinity && `capacity ${formatNumber(cache.capacity)}`,
    coalesce !== 'none' && `coalesce: ${coalesce}`,
  ];
}

function eventFact(event: ScenarioEvent): string {
  return `${event.do} at ${formatDuration(event.at)}${event.for ? `, for ${formatDuration(event.for)}` : ''}`;
}
