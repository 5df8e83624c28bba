import { formatResult } from '../../../shared/engine/metrics.ts';
import { servesClearlyFewer, servingMost, unservedOf } from '../../../shared/engine/verdict/ranking.ts';
import { served } from '../../../shared/engine/verdict/wording.ts';
import { and, formatMs, formatNumber, plural } from '../../../shared/stats/format.ts';
import { isCapacity } from './defences.ts';
import type { Headroom } from './headroom.ts';
import type { Trial } from './trials.ts';
import type { Tried } from './try-defences.ts';

const paragraph = (...sentences: (string | false | undefined)[]) => sentences.filter(Boolean).join(' ');
const nameOf = ({ defences }: Tried) => defences.map(({ name }) => name).join(' with ');

function missed({ misses, result }: Trial): string {
  if (result.stopped_at_ms !== undefined) return `had to be stopped at ${formatMs(result.stopped_at_ms)}`;
  const each = misses.map(({ metric, bound, figure }) => {
    const seed = figure === result.metrics[metric] ? '' : ' at its worst seed';
    return `${metric} ${bound} (${formatResult(result, metric, figure)}${seed})`;
  });
  return `misses ${and.format(each)}`;
}

export function survivalAnswer(asIs: Trial, untested: (string | undefined)[]): string {
  const { result, doubt, meets } = asIs;
  if (doubt) return `There is no telling: ${doubt}.`;
  if (meets) return paragraph(`Yes. It ${served(result)}, and meets all that is expected of it.`, ...untested);
  const because = result.trouble && `Requests went unserved because ${result.trouble}.`;
  return paragraph(`No. It ${missed(asIs)}.`, breakingPoint(asIs), because);
}

function breakingPoint({ result }: Trial): string | undefined {
  const { collapsed_at_ms, collapsed_seeds, caveat, timeline } = result;
  if (collapsed_seeds) return caveat;
  if (collapsed_at_ms !== undefined) return `It collapses at ${formatMs(collapsed_at_ms)}.`;
  if (unservedOf(result) === 0) return undefined;
  const worst = timeline.reduce((a, b) => ((b.p99_wait_ms ?? 0) > (a.p99_wait_ms ?? 0) ? b : a));
  return `Its waits are longest at ${formatMs(worst.t_ms)}.`;
}

export function headroomAnswer({ met, unmet }: Headroom): string {
  const times = (multiple: number) => `${Number(multiple.toPrecision(3))}×`;
  if (!met) return `No traffic that was tried meets its expectations, down to ${times(unmet?.multiple ?? 1)}.`;
  const holds = `It meets its expectations with ${times(met.multiple)} its traffic`;
  if (!unmet) return `${holds}, the most that could be tried.`;
  return unmet.doubt
    ? `${holds}. With ${times(unmet.multiple)} ${unmet.doubt}.`
    : `${holds}, and misses them with ${times(unmet.multiple)}.`;
}

/** The best comes first, and the cost is its own. */
export function defenceAnswer(asIs: Trial, tried: Tried[], cost: string | undefined, hasCores: boolean): string {
  const [best] = tried;
  if (asIs.meets) return 'Nothing is needed at this traffic.';
  if (!best) return 'None of the known defences applies.';
  const unknown = tried.filter(({ meets }) => meets === null).length;
  const nothing = unknown
    ? `Nothing was shown to be enough, though ${formatNumber(unknown)} of ${plural(tried.length, 'run')} could not tell.`
    : 'Nothing that was tried is enough.';
  if (!best.helps) return unknown ? nothing : `${nothing} None clearly helps.`;
  const price = cost ? `The price: ${cost}.` : 'No cost shows in this run.';
  if (!best.meets) {
    const shortfall = best.doubt ? `but ${best.doubt}` : `and ${missed(best)}`;
    return `${nothing} ${nameOf(best)} comes closest: it ${served(best.result)}, ${shortfall}. ${price}`;
  }
  const enough = tried.filter(({ meets }) => meets);
  const most = servingMost(enough.map(({ result }) => result));
  const rival = servesClearlyFewer(best.result, most) && enough.find(({ result }) => result === most);
  return paragraph(
    isCapacity(nameOf(best)) && 'No defence is enough without more capacity.',
    `${nameOf(best)} is enough: it ${served(best.result)}.`,
    price,
    isCapacity(nameOf(best)) &&
      !hasCores &&
      'That holds only if no call then gets slower, which is rare in a real database.',
    rival && `${nameOf(rival)} goes further: it ${served(most)}.`,
  );
}
