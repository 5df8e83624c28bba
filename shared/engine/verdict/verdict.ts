import { and, formatMs, formatNumber } from '../../stats/format.ts';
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
import { costsOf, deedsOf, served } from './wording.ts';

type Verdict = Report['verdict'];

const namesOf = (results: VariantResult[]) => results.map(({ variant }) => variant);
const nobody = (sentence: string): Verdict => ({ best: [], sentence });
const inconclusive = (sentence: string): Verdict => ({ ...nobody(sentence), inconclusive: true });

/** Who won and at what cost, from the results alone, by the same rules for every case. */
export function verdict(
  declared: Case,
  params: Record<string, unknown>,
  all: VariantResult[],
  expectations: Expectation[] = [],
): Verdict {
  const awaited = declared.awaited?.(params);
  if (awaited && awaited.at >= Number(params.duration)) {
    const times = `it is due at ${formatMs(awaited.at)}, and the run ends at ${formatMs(Number(params.duration))}`;
    return inconclusive(
      `${awaited.what} never happened: ${times}. Leave the duration out, and the run is long enough.`,
    );
  }
  if (declared.conclude) return nobody(declared.conclude(all));

  const rivals = all.filter(({ variant }) => !declared.variants[variant]?.reference);
  const results = rivals.length > 0 ? rivals : all;
  if (results.every(({ metrics }) => !metrics.requests))
    return inconclusive('No request arrived, so there is nothing to compare.');
  const fit = contenders(results);
  if (fit.length === 0) return nobody(failure(results));

  // What the user asked for comes before the headline.
  const meeting = results.filter(({ variant }) => expectations.every((each) => each.variant !== variant || each.met));
  const wanted = meeting.length > 0 ? fit.filter((result) => meeting.includes(result)) : fit;
  if (wanted.length === 0) return nobody(dilemma(servingMost(fit), servingMost(meeting)));

  const winners = leaders(wanted, declared.headline);
  const winner = winners[0] as VariantResult;
  // The first that did not win. In a case's own order, that is the undefended one.
  const baseline = results.find((result) => !winners.includes(result));
  const hasUnserved = [winner, baseline].some((result) => result && unservedOf(result) > 0);
  const deeds = (result: VariantResult) => deedsOf(result, declared, hasUnserved);
  if (results.length === 1) return nobody(`${winner.variant} ${deeds(winner)}.`);
  if (!baseline)
    return nobody(`No variant does clearly better than another. ${winner.variant}, for one, ${deeds(winner)}.`);

  const best = namesOf(winners);
  const won =
    best.length === 1 ? `${best[0]} does best: it` : `${and.format(best)} do best, and tie: ${winner.variant}`;
  const sentences = [
    `${baseline.variant} ${deeds(baseline)}.`,
    `${won} ${deeds(winner)}.`,
    savings(winner, baseline, declared),
    price(declared, winners, baseline),
  ];
  return { best, sentence: [...sentences, ...unjudged(results)].filter(Boolean).join(' ') };
}

/** Where the headline does not show why the winner won. */
function savings(winner: VariantResult, baseline: VariantResult, { headline }: Case): string | undefined {
  if (!leadersBy(headline, [winner, baseline]).includes(baseline) || !isWasteful(baseline, winner, headline))
    return undefined;
  const [fewer, more] = [winner, baseline].map(({ metrics }) => formatNumber(metrics.origin_computations ?? 0));
  return `It made ${fewer} calls to the origin, against ${more}.`;
}

function price(declared: Case, winners: VariantResult[], baseline: VariantResult): string {
  const costs = winners.map((winner) => ({
    name: winner.variant,
    cost: and.format(costsOf(winner, baseline, declared)),
  }));
  const paid = costs
    .filter(({ cost }) => cost)
    .map(({ name, cost }) => `${winners.length === 1 ? 'That' : name} cost ${cost}.`);
  return paid.join(' ') || 'No cost shows in this run.';
}

/** A variant that was stopped early may have been better than its figures. */
function unjudged(results: VariantResult[]): string[] {
  const stopped = namesOf(results.filter(({ stopped_at_ms }) => stopped_at_ms !== undefined));
  return stopped.length > 0 ? [`${and.format(stopped)} had to be stopped early, and could not compete.`] : [];
}

function dilemma(serving: VariantResult, meeting: VariantResult): string {
  return `None is best. ${serving.variant} ${served(serving)}, but misses what is expected. ${meeting.variant} meets it, but ${served(meeting)}.`;
}

function failure(results: VariantResult[]): string {
  const leader = servingMost(results);
  const because = leader.trouble ? `, because ${leader.trouble}` : '';
  if (leader.stopped_at_ms !== undefined && leader.collapsed_at_ms === undefined) {
    return `There is no telling: ${leader.variant} had more under way at once than a run can follow, and was stopped early.`;
  }
  if (!leader.metrics.succeeded) return `Nothing works here. No request was served${because}.`;
  const starved = starvedBy(leader, results);
  const did = starved.length > 0 ? `all but shut out ${and.format(starved)}` : served(leader);
  const who = results.length > 1 ? `${leader.variant} comes closest, and it` : leader.variant;
  const stopped = leader.stopped_at_ms === undefined ? '' : ' before it had to be stopped';
  const collapsed = hasCollapsed(leader) && works(leader) && !stopped ? ' and did not recover' : '';
  return `Nothing works here. ${who} ${did}${stopped}${collapsed}${because}.`;
}
