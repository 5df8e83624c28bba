import { isDeepStrictEqual } from 'node:util';
import { unservedOf } from '../../../shared/engine/verdict/ranking.ts';
import { combined } from '../../../shared/model/scenario/patch.ts';
import { BIGGER_POOL, type Defence, defencesFor } from './defences.ts';
import type { Trial, Trials } from './trials.ts';

/** With the run as it is and the search for headroom, that makes about 25. */
const MOST_RUNS = 17;

export interface Tried extends Trial {
  defences: Defence[];
}

/** Tries each defence alone, and then the best with each of the others. The best comes first. */
export async function tryDefences(trials: Trials): Promise<Tried[]> {
  const tryAll = async (sets: Defence[][]) => {
    const tried = sets.map(async (defences) => {
      const trial = await trials.run(defences.reduce((all: object, { changes }) => combined(all, changes), {}));
      return trial ? [{ ...trial, defences }] : [];
    });
    return (await Promise.all(tried)).flat().sort(byMerit);
  };
  const alone = await tryAll(defencesFor(trials.scenario).map((defence) => [defence]));
  const [best, ...others] = alone.flatMap(({ defences }) => defences).filter(({ name }) => name !== BIGGER_POOL);
  const pairs = others.flatMap((other) => (best && fitTogether(best, other) ? [[best, other]] : []));
  return [...alone, ...(await tryAll(pairs.slice(0, MOST_RUNS - alone.length)))].sort(byMerit);
}

/** Two that give one key different values are alternatives. */
const fitTogether = (a: Defence, b: Defence) =>
  isDeepStrictEqual(combined(a.changes, b.changes), combined(b.changes, a.changes));

/** Of those that are enough, the least to ship. Otherwise, and among equals, whatever serves most. */
function byMerit(a: Tried, b: Tried): number {
  const faultsOf = ({ meets, defences, result }: Tried) => [
    Number(!meets),
    Number(meets && defences[0]?.name === BIGGER_POOL),
    meets ? defences.length : 0,
    unservedOf(result) / (result.metrics.requests || 1),
    result.metrics.p99_wait_ms ?? Number.MAX_VALUE,
  ];
  const theirs = faultsOf(b);
  const differences = faultsOf(a).map((fault, index) => fault - (theirs[index] as number));
  return differences.find((difference) => difference !== 0) ?? 0;
}
