import type { VariantResult } from '../../engine/report.ts';
import { formatDuration, formatNumber, plural } from '../../stats/format.ts';
import { lastCacheOf, shortestTtlOf } from './caches.ts';
import { triggerOf } from './events.ts';
import type { Scenario } from './schema.ts';
import { peakRps, rateAt } from './size.ts';
import type { TrafficSettings } from './traffic-schema.ts';

const STARTS = {
  steady: 'warm, as after a long time at the first rate',
  cold: 'cold',
  together: 'full, all loaded at the same moment',
};

const list = new Intl.ListFormat('en-GB');

/** Traffic that goes through a cache, and whose keys can be there before the run. */
function cached({ app, shared_cache, traffic }: Scenario) {
  const isCached = ({ cacheable, absent, keys }: TrafficSettings) => cacheable && !absent && keys < Infinity;
  return shared_cache || app.local_cache ? Object.entries(traffic).filter(([, settings]) => isCached(settings)) : [];
}

/** The two defaults that decide a result, and that are easily overlooked. */
function surprises(scenario: Scenario): string[] {
  const { app, shared_cache, start } = scenario;
  const isSteady = [app.local_cache, shared_cache].some((cache) => cache && (cache.start ?? start) === 'steady');
  return cached(scenario).flatMap(([name, { rps, keys }]) => [
    ...(isSteady && rateAt(rps, 0) === 0
      ? [`Nothing of ${name} is cached at first, since its first rate is 0; "start: together" would fill it in.`]
      : []),
    ...(keys === 1 ? [`Every request of ${name} is for the same key.`] : []),
  ]);
}

function starts(scenario: Scenario): string[] {
  const { app, shared_cache, start } = scenario;
  const isIdleAtFirst = cached(scenario).every(([, { rps }]) => rateAt(rps, 0) === 0);
  const described = (how: keyof typeof STARTS) => STARTS[how === 'steady' && isIdleAtFirst ? 'cold' : how];
  const [local, shared] = [app.local_cache, shared_cache].map((cache) => cache && described(cache.start ?? start));
  if (local && local === shared) return [`Both caches start ${local}.`];
  const sentences = [local && `The local caches start ${local}.`, shared && `The shared cache starts ${shared}.`];
  return local || shared ? sentences.filter((sentence) => sentence !== undefined) : ['There is no cache.'];
}

function owners({ app, traffic }: Scenario): string[] {
  const owned = (count: number, owner: string, things: Record<string, unknown>) =>
    Object.keys(things)
      .filter((thing) => things[thing])
      .map((thing) =>
        count === 1 ? `One ${owner} has the only ${thing}.` : `Each of ${plural(count, owner)} has its own ${thing}.`,
      );
  const isOnly = Object.keys(traffic).length === 1;
  return [
    ...owned(app.replicas, 'replica', {
      breaker: app.breaker,
      'limit on loads': app.max_loads < Infinity,
      pool: app.pool < Infinity,
    }),
    ...Object.entries(traffic).flatMap(([name, { clients = 1, breaker, retry }]) =>
      owned(clients, isOnly ? 'client' : `${name} client`, { breaker, 'retry budget': retry?.budget !== undefined }),
    ),
  ];
}

function sentencesOf(scenario: Scenario): string[] {
  const trigger = triggerOf(scenario);
  const retries = Object.values(scenario.traffic).some(({ retry }) => retry?.times);
  const { app, origin } = scenario;
  const refuses =
    app.max_loads < Infinity || app.breaker || origin.queue < Infinity || origin.reserve || origin.deadline;
  return [
    ...starts(scenario),
    ...surprises(scenario),
    ...owners(scenario),
    ...(retries && refuses ? ['Clients do not retry a refusal.'] : []),
    ...(trigger && scenario.events.length > 1
      ? [`Recovery counts from the end of the ${trigger.do} at ${formatDuration(trigger.at)}.`]
      : []),
  ];
}

/** The least and the most of some figures, as "200" or "200 to 300". */
function range(figures: number[]): string {
  const [least, most] = [Math.min(...figures), Math.max(...figures)].map((figure) =>
    formatNumber(Number(figure.toPrecision(figure < 100 ? 2 : 3))),
  );
  return least === most ? `${least}` : `${least} to ${most}`;
}

function load(scenarios: Scenario[], results: VariantResult[]): string {
  const capacities = results.flatMap(({ origin_capacity_rps }) => origin_capacity_rps ?? []);
  const pool = range(scenarios.map(({ origin }) => origin.pool));
  const unknown = scenarios.some(({ origin }) => origin.pool < Infinity)
    ? `runs ${pool} calls at once`
    : 'can take any number of calls';
  const takes = capacities.length > 0 ? `can take about ${range(capacities)} calls a second` : unknown;
  const asked = (when: 'calm' | 'peak') =>
    range(results.map(({ origin_demand_rps }) => origin_demand_rps?.[when] ?? 0));
  const first = scenarios[0] as Scenario;
  const trigger = triggerOf(first);
  const isSteady = peakRps(Object.values(first.traffic), first.duration) > 0;
  const calm = isSteady
    ? `${asked('calm')} a second ${trigger?.at ? `before the ${trigger.do}` : 'on average'}, and for `
    : '';
  return `The origin ${takes}. ${results.length > 1 ? 'The variants ask it' : 'It is asked'} for ${calm}${asked('peak')} in the busiest second.`;
}

/** What the figures rest on. A sentence that holds for only some variants names them. */
export function assumptionsOf(variants: Map<string, Scenario>, results: VariantResult[]): string[] {
  const scenarios = results.map(({ variant }) => variants.get(variant) as Scenario);
  const holders = new Map<string, string[]>();
  for (const [index, { variant }] of results.entries()) {
    for (const sentence of sentencesOf(scenarios[index] as Scenario))
      holders.set(sentence, [...(holders.get(sentence) ?? []), variant]);
  }
  const sentences = Array.from(holders, ([sentence, names]) => {
    const others = results.map(({ variant }) => variant).filter((name) => !names.includes(name));
    if (others.length === 0) return sentence;
    return `${sentence.slice(0, -1)} (${others.length < names.length ? `not in ${list.format(others)}` : `in ${list.format(names)}`}).`;
  });
  return [...sentences, load(scenarios, results)];
}

/** Whoever loads every key at once usually wants to see them expire. */
export function untestedExpiry(scenario: Scenario): string | undefined {
  const { start, duration } = scenario;
  const last = lastCacheOf(scenario);
  if (!last || (last.start ?? start) !== 'together') return undefined;
  const dueMs = shortestTtlOf(scenario);
  if (dueMs < duration || dueMs === Infinity) return undefined;
  return `The run ends before the TTL of ${formatDuration(dueMs)}, so it does not show what the expiry does.`;
}
