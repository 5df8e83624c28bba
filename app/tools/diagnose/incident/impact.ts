import { quote } from '../../../../shared/params/input-error.ts';
import { capitalize, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { isPeriodic, type Mode, periodOf } from '../detect/suspect.ts';
import type { Row } from '../log/rows.ts';
import type { Account } from './account.ts';
import type { Analysis, Episode } from './episodes.ts';
import { type Harm, harmOf, requestsIn, soleWaitersOf } from './facts.ts';
import { dateAndTime, formatLogDuration } from './times.ts';

/** The impact of all the episodes together. */
export interface Impact extends Harm {
  requests: number;
  duration_ms: number;
  /** What happened, for how long and to how many, for someone who is not an engineer. */
  sentences: string[];
}

const WHAT_HAPPENED: Record<Mode, (key: string) => string> = {
  'hot-key': (key) => `the cached copy of ${key} was missing, and many requests rebuilt it at once`,
  'mass-expiry': () => 'many cached pages expired at the same moment, and had to be rebuilt together',
  'cache-crash': () => 'the cache stopped serving many pages, and the requests for them went to the servers behind it',
  penetration: () => 'a flood of requests for pages that do not exist reached the servers behind the cache',
};

function describeWorst(analysis: Analysis, episode: Episode): string {
  const { log, nameOf } = analysis;
  const [[cause], waiters] = [episode.causes, soleWaitersOf(analysis, episode)];
  if (!cause && waiters)
    return `Requests for ${quote(nameOf(waiters.rows[0] as Row))} had to wait while one of them rebuilt its cached copy, which is not a stampede.`;
  if (!cause)
    return `Some requests were slow or failed, and the log ${log.has.cache ? 'shows no cache failure that explains it' : 'does not show why'}.`;
  const what = WHAT_HAPPENED[cause.mode](quote(nameOf(cause.rows[0] as Row)));
  return cause.certainty === 'shown' ? `${capitalize(what)}.` : `The likely cause is that ${what}.`;
}

/** `told` has the accounts of the worst episodes, the very worst first. */
export function impactOf(analysis: Analysis, told: Map<Episode, Account>): Impact | undefined {
  const { log, episodes } = analysis;
  const [[worst], [first]] = [told.keys(), episodes];
  if (!worst || !first) return undefined;
  const requests = episodes.map((episode) => requestsIn(analysis, episode));
  const harms = requests.map((rows) => harmOf(analysis, rows));
  const totals = {
    requests: sum(requests.map(({ length }) => length)),
    failed: sum(harms.map(({ failed }) => failed)),
    slow: sum(harms.map(({ slow }) => slow)),
    duration_ms: Math.round(sum(episodes.map(({ from, until }) => until - from))),
  };

  const isCut = [...told.values()].some(({ cut_short }) => cut_short);
  const length = `${isCut ? 'at least ' : ''}${formatLogDuration(totals.duration_ms)}`;
  const [began, ofAll] = [
    `${dateAndTime(first.from)} UTC`,
    `of the ${plural(totals.requests, 'request')} in that time`,
  ];
  const share =
    totals.failed > 0 ? ` (${formatNumber(Number(((100 * totals.failed) / totals.requests).toPrecision(2)))}%)` : '';
  const unlikeWorst = episodes.filter(({ causes }) => causes[0]?.mode !== worst.causes[0]?.mode).length;
  const sentences = [
    describeWorst(analysis, worst),
    episodes.length > 1
      ? `There were ${formatNumber(episodes.length)} episodes from ${began} on, which lasted ${length} in all.`
      : `It began at ${began}, and lasted ${length}.`,
    unlikeWorst > 0 && `${formatNumber(unlikeWorst)} of them had a different cause from the worst one.`,
    isPeriodic(episodes) && `An episode began about every ${formatLogDuration(periodOf(episodes) as number)}.`,
    isCut && 'The log begins or ends during the trouble.',
    log.has.status
      ? `${totals.failed > 0 ? formatNumber(totals.failed) : 'None'} ${ofAll} failed${share}.`
      : 'The log does not say which requests failed.',
    totals.slow > 0 && `${totals.failed > 0 ? 'Another ' : ''}${plural(totals.slow, 'request')} got a slow answer.`,
  ];
  return { ...totals, sentences: sentences.filter((sentence) => sentence !== false) };
}
