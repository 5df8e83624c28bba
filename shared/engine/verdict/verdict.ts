import { formatDuration } from '../../stats/duration.ts';
import { and, capitalize, formatNumber } from '../../stats/format.ts';
import type { Case } from '../case.ts';
import type { Expectation, Report, VariantResult } from '../report.ts';
import {
  contenders,
  hasCollapsed,
  isWasteful,
  leaders,
  leadersBy,
  servingMost,
  starvedBy,
  unservedOf,
  works,
} from './ranking.ts';
import { costsOf, describeResult, describeStarved, describeSuccesses } from './wording.ts';

type Verdict = Report['verdict'];

const namesOf = (results: VariantResult[]) => results.map(({ variant }) => variant);
const noWinner = (sentence: string): Verdict => ({ best: [], sentence });
const inconclusive = (sentence: string): Verdict => ({ ...noWinner(sentence), inconclusive: true });

/** Who won and at what cost, from the results alone, by the same rules for every case. */
export function verdict(
  declared: Case,
  params: Record<string, unknown>,
  all: VariantResult[],
  expectations: Expectation[] = [],
): Verdict {
  const keyEvent = declared.keyEvent?.(params);
  if (keyEvent && keyEvent.at >= Number(params.duration)) {
    const times = `it is due at ${formatDuration(keyEvent.at)}, and the run ends at ${formatDuration(Number(params.duration))}`;
    return inconclusive(
      `${keyEvent.what} never happened, because ${times}. Use a longer duration, or give none, and the run will be made long enough.`,
    );
  }
  if (declared.conclude) return noWinner(declared.conclude(all));

  const rivals = all.filter(({ variant }) => !declared.variants[variant]?.reference);
  const results = rivals.length > 0 ? rivals : all;
  if (results.every(({ metrics }) => !metrics.requests))
    return inconclusive('No request arrived, so there is nothing to compare.');
  const fit = contenders(results);
  if (fit.length === 0) return noWinner(failure(results));

  // The user's own targets take precedence over the headline metrics.
  const meeting = results.filter(({ variant }) => expectations.every((each) => each.variant !== variant || each.met));
  const wanted = meeting.length > 0 ? fit.filter((result) => meeting.includes(result)) : fit;
  if (wanted.length === 0) return noWinner(describeTargetConflict(servingMost(fit), servingMost(meeting)));

  const winners = leaders(wanted, declared.headline);
  const winner = winners[0] as VariantResult;
  // The first variant that did not win. In a case's own order, that is the undefended one.
  const baseline = results.find((result) => !winners.includes(result));
  const hasUnserved = [winner, baseline].some((result) => result && unservedOf(result) > 0);
  const describe = (result: VariantResult) => describeResult(result, declared, hasUnserved);
  if (results.length === 1) return noWinner(`${capitalize(describe(winner))}.`);
  if (!baseline)
    return noWinner(
      `No variant is clearly better than another. For example, with ${winner.variant}, ${describe(winner)}.`,
    );

  const best = namesOf(winners);
  const won =
    best.length === 1
      ? `The best variant is ${best[0]}:`
      : `The best variants are ${and.format(best)}, which tie. With ${winner.variant},`;
  const sentences = [
    `With ${baseline.variant}, ${describe(baseline)}.`,
    `${won} ${describe(winner)}.`,
    savings(winner, baseline, declared),
    price(declared, winners, baseline),
  ];
  return { best, sentence: [...sentences, ...describeStopped(results)].filter(Boolean).join(' ') };
}

/** Explains a win that the headline metrics do not show. */
function savings(winner: VariantResult, baseline: VariantResult, { headline }: Case): string | undefined {
  if (!leadersBy(headline, [winner, baseline]).includes(baseline) || !isWasteful(baseline, winner, headline))
    return undefined;
  const [fewer, more] = [winner, baseline].map(({ metrics }) => formatNumber(metrics.origin_computations ?? 0));
  return `It made ${fewer} calls to the origin, where ${baseline.variant} made ${more}.`;
}

function price(declared: Case, winners: VariantResult[], baseline: VariantResult): string {
  const costs = winners.map((winner) => ({
    name: winner.variant,
    cost: and.format(costsOf(winner, baseline, declared)),
  }));
  const paid = costs
    .filter(({ cost }) => cost)
    .map(({ name, cost }) => `The cost${winners.length === 1 ? '' : ` of ${name}`} is ${cost}.`);
  return paid.join(' ') || 'This run shows no drawback.';
}

/** A variant that was stopped early may have been better than its figures. */
function describeStopped(results: VariantResult[]): string[] {
  const stopped = namesOf(results.filter(({ stopped_at_ms }) => stopped_at_ms !== undefined));
  return stopped.length > 0 ? [`The comparison leaves out ${and.format(stopped)}, which had to be stopped early.`] : [];
}

function describeTargetConflict(serving: VariantResult, meeting: VariantResult): string {
  return `No variant is best. With ${serving.variant}, ${describeSuccesses(serving)}, but a target was missed. With ${meeting.variant}, the targets were met, but ${describeSuccesses(meeting)}.`;
}

function failure(results: VariantResult[]): string {
  const leader = servingMost(results);
  const because = leader.trouble ? ` Requests did not succeed because ${leader.trouble}.` : '';
  if (leader.stopped_at_ms !== undefined && leader.collapsed_at_ms === undefined) {
    return `The result is unknown: ${leader.variant} had more requests in progress than the simulator can hold, so it was stopped early. Try it with less traffic.`;
  }
  const opening =
    results.length > 1 ? 'No variant copes with these conditions.' : 'The system does not cope with this load.';
  if (!leader.metrics.succeeded)
    return `${opening} No request succeeded${leader.trouble ? `, because ${leader.trouble}` : ''}.`;
  const starved = starvedBy(leader, results);
  const outcome = starved.length > 0 ? describeStarved(starved) : describeSuccesses(leader);
  const closest = results.length > 1 ? `The closest is ${leader.variant}: ${outcome}` : capitalize(outcome);
  const stopped = leader.stopped_at_ms === undefined ? '' : ', and the run had to be stopped early';
  const collapsed = hasCollapsed(leader) && works(leader) && !stopped ? ', and the system did not recover' : '';
  return `${opening} ${closest}${stopped}${collapsed}.${because}`;
}
