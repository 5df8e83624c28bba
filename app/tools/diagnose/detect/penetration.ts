import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { biggest, type Episode, episodeOf, type LogFinding, particulars, type Suspect, secondsOf } from '../finding.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import { blocksOf, joinNeighbours } from './blocks.ts';

const LEAST_NOT_FOUND = 100;

/** Floods of 404s that the cache did not answer. */
export function findPenetration(log: AccessLog): Suspect {
  // Where nothing says otherwise, a 404 is taken to be the origin's.
  const reachedOrigin = (row: Row) => log.isNotFound(row) && (log.reachedOrigin(row) || !log.has.cache);
  const blocks = blocksOf(log, log.byTime).map((rows) => {
    const count = countOf(rows, reachedOrigin);
    return { rows, share: count / rows.length, perSecond: count / secondsOf(episodeOf(log, rows)) };
  });
  const usualShare = percentile(
    blocks.map(({ share }) => share),
    50,
  );
  // A large part of the traffic, or, on a busy site, a sharp rise.
  const flooded = blocks.filter(
    ({ share, perSecond }) => (share >= 0.2 && perSecond >= 2) || (perSecond >= 50 && share >= 5 * usualShare),
  );

  const floods = joinNeighbours(
    log,
    flooded.map(({ rows }) => rows),
    5000,
  )
    .map((all) => episodeOf(log, all.filter(reachedOrigin)))
    .filter(({ rows }) => rows.length >= LEAST_NOT_FOUND);
  return { mode: 'penetration', episodes: floods, describe: (episodes) => describe(log, episodes) };
}

function describe(log: AccessLog, floods: Episode[]): LogFinding {
  const worst = biggest(floods);
  const about = particulars(log, floods);
  const others = log.between(worst.from, worst.to + 1).length - worst.rows.length;
  const isScan = about.key_count > worst.rows.length / 2;
  return {
    mode: 'penetration',
    summary: `penetration: a flood of 404s from ${about.when.from}.`,
    ...about,
    evidence:
      `${formatNumber(worst.rows.length)} requests in ${secondsOf(worst)} s were for ${plural(about.key_count, 'key')} that did not exist, ` +
      `against ${formatNumber(others)} for everything else.${log.has.cache ? '' : ' The log does not say whether a cache answered them.'}`,
    fix: isScan
      ? 'The keys hardly repeat, so caching 404s will not help: check ids before the origin, with a Bloom filter or by their form, and rate-limit the client.'
      : 'The keys repeat: cache the 404s for a few seconds.',
  };
}
