import type { VariantResult } from '../../engine/report.ts';
import { peakWaiting } from '../../engine/wait-places.ts';
import { formatDuration } from '../../stats/duration.ts';
import { and, formatNumber, onlyIn } from '../../stats/format.ts';
import { lastCacheOf } from '../stages/cache/config.ts';
import { peakRps } from '../stages/clients/rates.ts';
import { clients } from '../stages/clients/stage.ts';
import { stagesIn } from '../stages/index.ts';
import { mayRefuse } from '../stages/refusals.ts';
import type { Fact } from '../stages/stage.ts';
import { keysSetBy, valueText } from './change-text.ts';
import { mitigationOf, nounOf, triggerOf } from './events.ts';
import type { Scenario } from './schema.ts';

/** What each key becomes, and when. */
function changeSentences(scenario: Scenario): Fact[] {
  const steps = new Map<string, string[]>();
  for (const { at, set } of scenario.events.toSorted((a, b) => a.at - b.at))
    for (const [key, value] of set ? keysSetBy(set) : [])
      steps.set(key, [...(steps.get(key) ?? []), `${valueText(value)} at ${formatDuration(at)}`]);
  const setsRate = [...steps.keys()].some((key) => /^traffic\.[^.]+(\.rps)?$/.test(key));
  return [
    ...Array.from(steps, ([key, values]) => `During the run, ${key} changes to ${and.format(values)}.`),
    setsRate &&
      'When rps is lowered, the missing requests are never sent, so they do not count as failed. To count them as rejected, set max_rps instead.',
  ];
}

function refusalSentence(scenario: Scenario): Fact {
  const retrying = scenario.phases
    .flatMap(({ traffic }) => Object.entries(traffic))
    .filter(([, { retry }]) => retry?.times);
  if (!mayRefuse(scenario) || retrying.length === 0) return undefined;
  const names = new Set(retrying.flatMap(([name, { retry }]) => (retry?.refusals ? name : [])));
  if (names.size === 0) return 'Clients do not retry a rejected request.';
  const isAll = retrying.every(([name]) => names.has(name));
  return `${isAll ? 'Clients' : `Only the clients of ${and.format(names)}`} also retry a rejected request.`;
}

function sentencesOf(scenario: Scenario): string[] {
  const [trigger, remedy] = [triggerOf(scenario), mitigationOf(scenario)];
  // The sentences about the system come before those about its clients.
  const stages = [...stagesIn(scenario).filter((stage) => stage !== clients), clients];
  const changes = scenario.events.filter(({ set }) => set);
  const sentences = [
    !lastCacheOf(scenario) && 'There is no cache.',
    ...stages.flatMap((stage) => stage.assumptions?.(scenario) ?? []),
    ...changeSentences(scenario),
    refusalSentence(scenario),
    trigger &&
      scenario.events.some((event) => event !== trigger && (trigger.set || !event.set)) &&
      `Recovery time is measured from ${trigger.set ? '' : 'the end of '}the ${nounOf(trigger)} at ${formatDuration(trigger.at)}.`,
    remedy &&
      changes.length > 1 &&
      `Recovery after a change is measured from the change at ${formatDuration(remedy.at)}.`,
  ];
  return sentences.flatMap((sentence) => sentence || []);
}

/** The range of some figures, as "200" or "200 to 300". */
function range(figures: number[]): string {
  const [least, most] = [Math.min(...figures), Math.max(...figures)].map((figure) =>
    formatNumber(Number(figure.toPrecision(figure < 100 ? 2 : 3))),
  );
  return least === most ? `${least}` : `${least} to ${most}`;
}

/** Fewer requests than this waiting for workers hardly change what the origin is asked for. */
const LONG_QUEUE = 100;

function load(scenarios: Scenario[], results: VariantResult[]): string {
  const capacities = results.flatMap(({ origin_capacity_rps }) => origin_capacity_rps ?? []);
  const pool = range(scenarios.map(({ origin }) => origin.pool));
  const unknown = scenarios.some(({ origin }) => origin.pool < Infinity)
    ? `runs up to ${pool} calls at once`
    : 'can serve any number of calls';
  const takes = capacities.length > 0 ? `can serve about ${range(capacities)} calls a second` : unknown;
  const asked = (when: 'calm' | 'peak') =>
    range(results.map(({ origin_demand_rps }) => origin_demand_rps?.[when] ?? 0));
  const first = scenarios[0] as Scenario;
  const trigger = triggerOf(first);
  const isSteady = peakRps(Object.values(first.traffic), first.duration) > 0;
  const calm = isSteady
    ? `${asked('calm')} calls a second ${trigger?.at ? `before the ${nounOf(trigger)}` : 'on average'}, and ${asked('peak')}`
    : `${asked('peak')} calls`;
  const heldBack = results.some(({ timeline }) => peakWaiting(timeline, 'worker') > LONG_QUEUE)
    ? ' Those figures do not include requests that were still waiting for a worker.'
    : '';
  const atFirst = scenarios.some(({ phases }) => phases.length > 1) ? ' before any change' : '';
  return `The origin ${takes}${atFirst}. ${results.length > 1 ? 'Depending on the variant, the' : 'The'} application tried to make ${calm} in the busiest second.${heldBack}`;
}

/** The model's assumptions, as sentences. One that holds for only some variants names them. */
export function assumptionsOf(variants: Map<string, Scenario>, results: VariantResult[]): string[] {
  const scenarios = results.map(({ variant }) => variants.get(variant) as Scenario);
  const holders = new Map<string, string[]>();
  for (const [index, { variant }] of results.entries()) {
    for (const sentence of sentencesOf(scenarios[index] as Scenario))
      holders.set(sentence, [...(holders.get(sentence) ?? []), variant]);
  }
  const all = results.map(({ variant }) => variant);
  const sentences = Array.from(holders, ([sentence, names]) => `${sentence.slice(0, -1)}${onlyIn(names, all)}.`);
  return [...sentences, load(scenarios, results)];
}
