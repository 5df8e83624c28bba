import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { biggest, costOf, episodeOf, type LogFinding, particulars, runCommand, secondsOf } from '../finding.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import { blocksOf, joinNeighbours } from './blocks.ts';

const LEAST_NOT_FOUND = 100;

/** Floods of 404s that the cache did not answer. */
export function findPenetration(log: AccessLog, byTime: Uint32Array): LogFinding[] {
  const reachedOrigin = (row: Row) => log.isNotFound(row) && !log.isHit(row);
  const blocks = blocksOf(log, byTime).map((rows) => {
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
    .map((all) => ({
      ...episodeOf(log, all.filter(reachedOrigin)),
      others: countOf(all, (row) => !reachedOrigin(row)),
    }))
    .filter(({ rows }) => rows.length >= LEAST_NOT_FOUND);
  if (floods.length === 0) return [];

  const worst = biggest(floods) as (typeof floods)[number];
  const about = particulars(log, floods);
  const seconds = secondsOf(worst);
  const isScan = about.key_count > worst.rows.length / 2;
  const seen = { rps: worst.others / seconds, bot_rps: worst.rows.length / seconds, cost: costOf(log, worst.rows) };
  return [
    {
      mode: 'penetration',
      summary: `penetration: a flood of 404s from ${about.when.from}.`,
      ...about,
      evidence:
        `${formatNumber(worst.rows.length)} requests in ${seconds} s were for ${plural(about.key_count, 'key')} that did not exist, ` +
        `against ${formatNumber(worst.others)} for everything else.${log.has.cache ? '' : ' The log does not say whether a cache answered them.'}`,
      fix: isScan
        ? 'The keys hardly repeat, so caching 404s will not help: check ids before the origin, with a Bloom filter or by their form, and rate-limit the client.'
        : 'The keys repeat: cache the 404s for a few seconds.',
      command: runCommand(
        'penetration',
        { ...seen, bot_ids: isScan ? undefined : about.key_count },
        `--bot ${isScan ? 'scan' : 'repeat'}`,
      ),
    },
  ];
}
