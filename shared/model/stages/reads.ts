import { and } from '../../stats/format.ts';
import { sum } from '../../stats/numbers.ts';
import { ReadCounts } from '../read-counts.ts';
import { requestsOf } from './clients/rates.ts';
import { consistency } from './consistency.ts';
import type { SimulatedValue } from './flow.ts';
import type { Handler } from './request.ts';
import type { BaseScenario, Stage } from './stage.ts';

/** A page counts as its worst read does. So it is a hit only if they all are, and a miss if any had to load. */
function countPage({ hit, stale, coalesced }: ReadCounts, reads: number, pages: ReadCounts): void {
  if (hit === reads) pages.hit++;
  else if (hit + stale === reads) pages.stale++;
  else if (hit + stale + coalesced === reads) pages.coalesced++;
}

/** Turns a request for a page into its reads, which all start at once and share its one worker. */
export const reads: Stage<BaseScenario> = {
  name: 'reads',
  isIn: ({ traffic }) => Object.values(traffic).some(({ reads }) => reads > 1),
  footprint: ({ traffic, duration }) => ({
    steps: {
      byRequests: sum(Object.values(traffic).map((each) => (each.reads - 1) * requestsOf(each, duration))),
      byTimers: 0,
    },
  }),
  assumptions({ traffic }) {
    const pages = Object.entries(traffic).flatMap(([name, { reads }]) => (reads > 1 ? `${reads} for ${name}` : []));
    return [`A request reads several keys at once (${and.format(pages)}), and fails if any read does.`];
  },
  build(_scenario, { experiment, footprint, partOf }) {
    const inProgress = footprint.holdsRequests ? experiment.boundedCounter('reads') : undefined;
    return {
      connect(host, connectNext) {
        const next = connectNext(host);
        const history = partOf(consistency)?.history;
        // The first key is judged where the client gets its answer.
        const judged: Handler = history ? (read) => history.read(read.key, () => next(read)) : next;
        return (request) => {
          const { flow, otherKeys, isBackground, workerWaitMs } = request;
          if (!otherKeys) return next(request);
          const pageCounts = new ReadCounts();
          const readOf = (key: string) => ({ flow, key, isBackground, workerWaitMs, pageCounts });
          const others = otherKeys.map(readOf);
          const answers = [next(readOf(request.key)), ...others.map(isBackground ? next : judged)];
          inProgress?.add(answers.length);
          return Promise.all(answers)
            .then(([first]) => first as SimulatedValue)
            .finally(() => {
              inProgress?.remove(answers.length);
              countPage(pageCounts, answers.length, flow.cached);
            });
        };
      },
    };
  },
};
