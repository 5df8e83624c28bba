import { formatMetric } from '../../../shared/engine/metrics.ts';
import { unservedOf } from '../../../shared/engine/verdict/ranking.ts';
import { and, served } from '../../../shared/engine/verdict/wording.ts';
import { formatMs } from '../../../shared/stats/format.ts';
import type { Advice } from './advice.ts';
import type { Headroom } from './headroom.ts';
import { isUndecided, type Trial } from './trials.ts';
import type { Tried } from './try-defences.ts';

export function answersOf(asIs: Trial, headroom: Headroom, best: Tried | undefined, cost = ''): Advice['answers'] {
  return { survival: survival(asIs), headroom: room(headroom), defence: defence(asIs, best, cost) };
}

function missed({ misses }: Trial): string {
  return and.format(
    misses.map(
      ({ metric, bound, figure }) =>
        `${metric} ${bound}${figure === null ? '' : ` (at ${formatMetric(metric, figure)})`}`,
    ),
  );
}

function survival(asIs: Trial): string {
  const { result } = asIs;
  if (isUndecided(asIs)) return 'There is no telling: it had more under way at once than a run can follow.';
  if (asIs.meets) return `Yes. It ${served(result)}, and meets all that is expected of it.`;
  const because = result.trouble ? `Requests went unserved because ${result.trouble}.` : '';
  return [`No. It misses ${missed(asIs)}.`, breakingPoint(asIs), because].filter(Boolean).join(' ');
}

function breakingPoint({ result }: Trial): string {
  if (result.collapsed_at_ms !== undefined) return `It collapses at ${formatMs(result.collapsed_at_ms)}.`;
  if (unservedOf(result) === 0) return '';
  const worst = result.timeline.reduce((a, b) => (b.arrivals - b.successes > a.arrivals - a.successes ? b : a));
  return `It falls behind fastest at ${formatMs(worst.t_ms)}.`;
}

function room({ met, missed }: Headroom): string {
  if (!met) return missed ? `None was found. It misses even with ${missed}× its traffic.` : 'There is no telling.';
  const holds = `It meets its expectations with ${met.multiple}× its traffic`;
  return missed ? `${holds}, and misses them with ${missed}×.` : `${holds}, the most that could be tried.`;
}

function defence(asIs: Trial, best: Tried | undefined, cost: string): string {
  if (asIs.meets) return 'Nothing is needed at this traffic.';
  if (!best) return 'None of the known defences applies.';
  const names = best.defences.map(({ name }) => name).join(' with ');
  const price = cost ? `That cost ${cost}.` : 'No cost shows in this run.';
  if (best.meets) return `${names} is enough: it ${served(best.result)}. ${price}`;
  if (isUndecided(best)) return 'Nothing that could be run to its end is enough.';
  return `Nothing that was tried is enough. ${names} comes closest: it ${served(best.result)}, and misses ${missed(best)}. ${price}`;
}
