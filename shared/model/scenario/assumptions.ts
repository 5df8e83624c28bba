import type { VariantResult } from '../../engine/report.ts';
import { peakWaiting } from '../../engine/wait-places.ts';
import { and, formatDuration, formatNumber, onlyIn } from '../../stats/format.ts';
import { lastCacheOf } from '../stages/cache/config.ts';
import { peakRps } from '../stages/clients/rates.ts';
import { clients } from '../stages/clients/stage.ts';
import { stagesIn } from '../stages/index.ts';
import { mayRefuse } from '../stages/refusals.ts';
import type { Fact } from '../stages/stage.ts';
import { keysSetBy, valueText } from './change-text.ts';
import { nounOf, remedyOf, triggerOf } from './events.ts';
import type { Scenario } from './schema.ts';

/** What each key becomes, and when. */
function changeSentences(scenario: Scenario): Fact[] {
  const steps = new Map<string, string[]>();
  for (const { at, set } of scenario.events.toSorted((a, b) => a.at - b.at))
    for (const [key, value] of set ? keysSetBy(set) : [])
      steps.set(key, [...(steps.get(key) ?? []), `${valueText(value)} at ${formatDuration(at)}`]);
  const setsRate = [...steps.keys()].some((key) => /^traffic\.[^.]+(\.rps)?$/.test(key));
  return [
    ...Array.from(steps, ([key, values]) => `A change sets ${key} to ${and.format(values)}.`),
    setsRate &&
      'Requests that a lower rps leaves out are never sent, so they do not count as failed. With max_rps they count as refused.',
  ];
}

function refusalSentence(scenario: Scenario): Fact {
  const retrying = scenario.phases
    .flatMap(({ traffic }) => Object.entries(traffic))
    .filter(([, { retry }]) => retry?.times);
  if (!mayRefuse(scenario) || retrying.length === 0) return undefined;
  const names = new Set(retrying.flatMap(([name, { retry }]) => (retry?.refusals ? name : [])));
  if (names.size === 0) return 'Clients do not retry a refusal.';
  const isAll = retrying.every(([name]) => names.has(name));
  return isAll ? 'Clients retry a refusal.' : `Only the clients of ${and.format(names)} retry a refusal.`;
}

function sentencesOf(scenario: Scenario): string[] {
  const [trigger, remedy] = [triggerOf(scenario), remedyOf(scenario)];
  // The system is told of before those who use it.
  const stages = [...stagesIn(scenario).filter((stage) => stage !== clients), clients];
  const changes = scenario.events.filter(({ set }) => set);
  const sentences = [
    !lastCacheOf(scenario) && 'There is no cache.',
    ...stages.flatMap((stage) => stage.assumptions?.(scenario) ?? []),
    ...changeSentences(scenario),
    refusalSentence(scenario),
    trigger &&
      scenario.events.some((event) => event !== trigger && (trigger.set || !event.set)) &&
      `Recovery counts from ${trigger.set ? '' : 'the end of '}the ${nounOf(trigger)} at ${formatDuration(trigger.at)}.`,
    remedy && changes.length > 1 && `Recovery after a change counts from the one at ${formatDuration(remedy.at)}.`,
  ];
  return sentences.flatMap((sentence) => sentence || []);
}

/** The least and the most of some figures, as "200" or "200 to 300". */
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
    ? `runs ${pool} calls at once`
    : 'can take any number of calls';
  const takes = capacities.length > 0 ? `can take about ${range(capacities)} calls a second` : unknown;
  const asked = (when: 'calm' | 'peak') =>
    range(results.map(({ origin_demand_rps }) => origin_demand_rps?.[when] ?? 0));
  const first = scenarios[0] as Scenario;
  const trigger = triggerOf(first);
  const isSteady = peakRps(Object.values(first.traffic), first.duration) > 0;
  const calm = isSteady
    ? `${asked('calm')} a second ${trigger?.at ? `before the ${nounOf(trigger)}` : 'on average'}, and for `
    : '';
  const heldBack = results.some(({ timeline }) => peakWaiting(timeline, 'worker') > LONG_QUEUE)
    ? ' Those figures leave out requests that were held up waiting for a worker.'
    : '';
  const atFirst = scenarios.some(({ phases }) => phases.length > 1) ? ' before any change' : '';
  return `The origin ${takes}${atFirst}. ${results.length > 1 ? 'The variants ask it' : 'It is asked'} for ${calm}${asked('peak')} in the busiest second.${heldBack}`;
}

/** What the figures rest on. A sentence that holds for only some variants names them. */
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
