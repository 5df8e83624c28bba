import { quote } from '../../../../shared/params/input-error.ts';
import { formatDuration } from '../../../../shared/stats/duration.ts';
import { and, formatNumber, plural } from '../../../../shared/stats/format.ts';
import type { Herd } from '../detect/herds.ts';
import { countOf, distinctCountOf, highestOf, type Row } from '../log/rows.ts';
import { type Analysis, type Cause, type Episode, isHerd, isWave } from './episodes.ts';
import { type Facts, factsOf, type Harm, soleWaitersOf } from './facts.ts';

/** An episode's facts, with a description in sentences. */
export interface Account extends Facts {
  story: string;
}

const PAGES_NAMED = 3;

const CUTS = {
  start: 'The log begins during this episode.',
  end: 'The log ends during this episode, so it lasted longer than shown.',
  both: 'This episode spans the whole log, so it lasted longer than shown.',
};

function describeHarm({ failed, slow }: Harm): string {
  const parts = [
    failed > 0 && `${formatNumber(failed)} failed`,
    slow > 0 && `${formatNumber(slow)} ${slow === 1 ? 'was' : 'were'} slow`,
  ];
  return and.format(parts.filter((part) => part !== false));
}

function describeHerd({ log, nameOf }: Analysis, { rows, lacks, kind, nodes }: Herd): string {
  const requests = `${plural(rows.length, 'request')} for ${quote(nameOf(rows[0] as Row))}`;
  const waits = log.has.duration ? `, and took up to ${formatDuration(Math.round(highestOf(rows, log.duration)))}` : '';
  if (kind === 'waiters' && lacks === 'status')
    return `${requests} were slow and ended together, which points to one shared load or a stall.`;
  if (kind === 'waiters') return `${requests} waited for one load${nodes > 1 ? ' on each server' : ''}${waits}.`;
  if (lacks === 'status') return `${requests}, which is usually fast, turned slow together${waits}.`;
  return `${requests} missed the cache together${nodes > 1 ? ` on ${nodes} servers` : ''}${waits}.`;
}

function describeCause(analysis: Analysis, cause: Cause): string {
  if (isHerd(cause)) return describeHerd(analysis, cause);
  const [requests, keys] = [
    plural(cause.rows.length, 'request'),
    plural(distinctCountOf(cause.rows, analysis.log.key), 'key'),
  ];
  if (!isWave(cause)) return `${requests} asked for ${keys} that were never found.`;
  return `${requests} ${cause.sign === 'bypass' ? 'bypassed the cache' : 'missed the cache'}, for ${keys} that had been cached.`;
}

/** Describes what the log shows of the cache in an episode with no known cause. */
function describeNoCause(analysis: Analysis, { from, bystanders: [herd] }: Episode, facts: Facts): string {
  if (herd && facts.shared_load)
    return `This was not a stampede. ${describeHerd(analysis, herd)} To remove that wait, serve the old value while it refreshes.`;
  const { cache, duration } = analysis.log.has;
  const verdict = cache
    ? 'The log shows no failure of the cache here.'
    : duration
      ? 'The durations do not point to a hot key, and without a cache status the log cannot show another cause.'
      : 'With neither a cache status nor request durations, the log cannot show the cause.';
  if (!herd) return verdict;
  const isLate = analysis.trouble.wasUnderWay({ from, to: herd.from });
  return `${verdict} ${describeHerd(analysis, herd)}${isLate ? ' The origin was already slow by then, so something else started the episode.' : ''}`;
}

function describePages(pages: (Harm & { route: string })[]): string {
  const more = pages.length > PAGES_NAMED ? [plural(pages.length - PAGES_NAMED, 'other page')] : [];
  return and.format([...pages.slice(0, PAGES_NAMED).map((page) => `${page.route} (${describeHarm(page)})`), ...more]);
}

function storyOf(analysis: Analysis, episode: Episode, facts: Facts): string {
  const { log, trouble } = analysis;
  const [root, ...others] = episode.causes;
  const { failed, requests, pages, victims, cut_short } = facts;
  const harm = describeHarm(facts);
  const unseen = [!log.has.status && 'failed', !log.has.duration && 'was slow'].filter(Boolean).join(' or ');
  const failedAtOnce = countOf(log.during(episode), (row) => log.hasFailed(row) && !trouble.hasWaited(row));
  const waiters = root && soleWaitersOf(analysis, episode);
  const wasPreceded = root && trouble.wasUnderWay({ from: episode.from, to: root.from });
  return [
    root ? describeCause(analysis, root) : describeNoCause(analysis, episode, facts),
    others.length > 0 && `${plural(others.length, 'more burst')} followed.`,
    root && root.to > episode.to && 'These misses continued into the next episode.',
    wasPreceded &&
      `The origin had already been slow for ${formatDuration(Math.round(root.from - episode.from))}, so something else started the episode.`,
    harm ? `Of ${plural(requests, 'request')} in that time, ${harm}.` : !unseen && 'No request failed or was slow.',
    waiters && `That delay has another cause: ${describeHerd(analysis, waiters)}`,
    root &&
      failedAtOnce > failed / 2 &&
      `${formatNumber(failedAtOnce)} of them failed immediately, so their failure may have another cause.`,
    unseen && `The log does not say whether any request ${unseen}.`,
    victims.length > 0 && `Other pages were affected too: ${describePages(victims)}.`,
    !root &&
      !facts.shared_load &&
      pages.length > 0 &&
      `${pages.length > 1 ? 'These pages were affected, in this order' : 'This page was affected'}: ${describePages(pages)}.`,
    cut_short && CUTS[cut_short],
  ]
    .filter(Boolean)
    .join(' ');
}

export function accountOf(analysis: Analysis, episode: Episode): Account {
  const facts = factsOf(analysis, episode);
  return { ...facts, story: storyOf(analysis, episode, facts) };
}
