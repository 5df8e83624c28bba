import { OverloadedError } from '../../library/resilience/shedding.ts';
import { formatNumber } from '../../stats/format.ts';
import { edgeCache } from './cache/stage.ts';
import { type Flow, totalOf, unservedIn } from './flow.ts';
import type { BaseScenario, Stage } from './stage.ts';

const THROTTLED = new OverloadedError('Rejected by the rate limit');
/** A bucket holds this many seconds of tokens, so that random arrivals below the limit are rarely rejected. */
const BURST_SECONDS = 1;

class TokenBucket {
  #tokens = Infinity;
  #filledAt = 0;

  tryTake(rps: number, now: number): boolean {
    if (rps === Infinity) return true;
    const most = rps > 0 ? Math.max(1, rps * BURST_SECONDS) : 0;
    this.#tokens = Math.min(most, this.#tokens + (rps * (now - this.#filledAt)) / 1000);
    this.#filledAt = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}

const limitsOf = ({ traffic }: BaseScenario) => Object.entries(traffic).filter(([, each]) => each.max_rps < Infinity);

/** A rate limit for each traffic at the load balancer, which refuses an attempt before it reaches a replica. */
export const throttle: Stage<BaseScenario> = {
  name: 'throttle',
  isIn: (scenario) => limitsOf(scenario).length > 0,
  changeable: ['traffic.*.max_rps'],
  assumptions: (scenario) =>
    limitsOf(scenario).map(
      ([name, { max_rps }]) =>
        `The load balancer lets ${formatNumber(max_rps)} attempts of ${name} through each second, and rejects the rest.`,
    ),
  build(_scenario, { flows, experiment: { clock }, partOf }) {
    const buckets = new Map<Flow, TokenBucket>(flows.map((flow) => [flow, new TokenBucket()]));
    let refusals = 0;
    return {
      connect(host, connectNext) {
        const next = connectNext(host);
        return (request) => {
          if (buckets.get(request.flow)?.tryTake(request.flow.settings.max_rps, clock.now())) return next(request);
          refusals++;
          const { flow, isWrite, isBackground } = request;
          const hasMetEdge = isBackground || (partOf(edgeCache) && !flow.settings.skip_edge);
          // An attempt that never came to a cache is no miss.
          if (flow.settings.cacheable && !isWrite && !hasMetEdge) flow.cached.reads--;
          return Promise.reject(THROTTLED);
        };
      },
      bottleneck() {
        const refusedRequests = Math.min(
          refusals,
          totalOf(flows, ({ tally }) => tally.endings.rejected + tally.endings.degraded),
        );
        return refusedRequests > totalOf(flows, unservedIn) / 2 ? 'the rate limit (max_rps) rejected them' : undefined;
      },
    };
  },
};
