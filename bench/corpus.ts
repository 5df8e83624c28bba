import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { formatNumber } from '../shared/stats/format.ts';
import { times } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { isInnocent, isRight, type Result } from '../test/corpus/score.ts';
import { atLeast, atMost, type Bench, type Figure, shown } from './bench.ts';

/** Thresholds are tuned on seeds below 1,000. Once one of these has led to a change, move on to others. */
const SEEDS = { first: 10_000, count: 416 };

async function allResults(): Promise<Result[]> {
  const shares = availableParallelism();
  const parts = times(shares, async (share) => {
    const seeds = times(SEEDS.count, (at) => String(SEEDS.first + at)).filter((_, at) => at % shares === share);
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['--import', 'tsx', packageFile('bench/corpus-part.ts'), ...seeds],
      { maxBuffer: 2 ** 26 },
    );
    return JSON.parse(stdout) as Result[];
  });
  return (await Promise.all(parts)).flat();
}

/** The name of a row with its counts, and the percentage. */
function shareOf(what: string, results: Result[], holds: (result: Result) => boolean): [string, number] {
  const count = results.filter(holds).length;
  return [`${what} (${formatNumber(count)} of ${formatNumber(results.length)})`, (100 * count) / results.length];
}

export const benchCorpus: Bench = async () => {
  const results = await allResults();
  const hasStatus = ({ status }: Result) => status !== 'no cache status';
  const hasFinding = ({ found }: Result) => found.length > 0;
  const [innocent, failures] = [results.filter(isInnocent), results.filter((result) => !isInnocent(result))];
  const [logged, unlogged] = [failures.filter(hasStatus), failures.filter((result) => !hasStatus(result))];
  const hurting = unlogged.filter(({ truth, hurtSomeone }) => truth === 'hot-key' && hurtSomeone);
  const by = (key: 'truth' | 'times', all: Result[], holds: (result: Result) => boolean): Figure[] =>
    [...new Set(all.map((result) => result[key]))].sort().map((name) =>
      shown(
        ...shareOf(
          `  ${name}`,
          all.filter((result) => result[key] === name),
          holds,
        ),
        '%',
      ),
    );
  return [
    atLeast(...shareOf('with a cache status: found, with the right cause', logged, isRight), 95, '%'),
    ...by('truth', logged, isRight),
    ...by('times', logged, isRight),
    atLeast(...shareOf('from time alone: hot keys that hurt someone, found', hurting, isRight), 80, '%'),
    ...by('times', hurting, isRight),
    shown(
      ...shareOf(
        'from time alone: any failure, given a wrong cause',
        unlogged,
        (result) => hasFinding(result) && !isRight(result),
      ),
      '%',
    ),
    atMost(
      ...shareOf(
        'healthy logs with a finding',
        innocent.filter(({ truth }) => truth === 'healthy'),
        hasFinding,
      ),
      1,
      '%',
    ),
    atMost(
      ...shareOf(
        "trouble that is not the cache's, with a finding",
        innocent.filter(({ truth }) => truth !== 'healthy'),
        hasFinding,
      ),
      1,
      '%',
    ),
    shown(...shareOf('either, with a finding that is called shown', innocent, ({ isSure }) => isSure), '%'),
  ];
};
