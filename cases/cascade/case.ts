import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { degradeWhileOpen, markedBreaker, unguarded } from '../../shared/experiment/guards.ts';
import { mustFallWithin, param, steadySize } from '../../shared/experiment/params.ts';
import { type LoadPrice, Shop } from '../../shared/experiment/shop.ts';
import { Tally } from '../../shared/experiment/tally.ts';
import { popularity } from '../../shared/experiment/traffic.ts';
import { BloomFilter, bloomGuard } from '../../shared/library/cache/bloom-filter.ts';
import { negativeCache } from '../../shared/library/cache/negative-cache.ts';
import { fixedTtl, jitterAround, type Ttl } from '../../shared/library/cache/ttl.ts';
import { withDeadline } from '../../shared/library/resilience/deadline.ts';
import { coalesced, coalescedServingStale, naive, type Strategy } from '../../shared/model/strategies.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { times } from '../../shared/stats/numbers.ts';
import { CacheConnections } from './cache-connections.ts';

const params = z.object({
  rps: param.rps(300, 'Requests for the campaign page'),
  unrelated_rps: param.rps(300, 'Requests for unrelated pages'),
  batch_rps: param.rps(300, 'Requests for the batch of pages that expire together'),
  bot_rps: param.rps(80, "The bot's requests for absent ids"),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('27s'),
  keys: integer('How many unrelated pages there are, and how many in the batch.', 500, 1, 100_000),
  campaign_ttl: duration("The campaign page's TTL, and so when the trouble starts.", '6s'),
  batch_ttl: duration("The batch's TTL.", '12s'),
  campaign_cost: param.cost(400, 'the campaign page'),
  cost: param.cost(40, 'any other page'),
  pool: param.pool(10),
  connections: integer('How many connections the cache accepts.', 100, 1, 1_000_000),
  timeout: param.timeout('2s'),
});

type Defence = 'singleflight' | 'soft-ttl' | 'jitter' | 'bloom' | 'breaker';

const variants: Record<string, Variant & { uses: Defence[] }> = {
  undefended: { summary: 'No defence.', uses: [] },
  singleflight: {
    summary: 'Callers of one key share a computation, and hold their connections meanwhile.',
    uses: ['singleflight'],
  },
  'soft-ttl': { summary: 'Stale pages are served while they refresh.', uses: ['soft-ttl'] },
  jitter: { summary: "The batch's TTLs are spread by ± 50%.", uses: ['jitter'] },
  bloom: { summary: 'A Bloom filter turns the bot away.', uses: ['bloom'] },
  breaker: { summary: 'A deadline and a breaker guard the origin, with a degraded page.', uses: ['breaker'] },
  all: { summary: 'All five together.', uses: ['singleflight', 'soft-ttl', 'jitter', 'bloom', 'breaker'] },
};

/** One kind of page: a range of ids, and the traffic for it. Those that exist start warm. */
interface Pages {
  name: string;
  rps: number;
  ttl: Ttl;
  firstId: number;
  count: number;
}

function strategyFor(uses: Defence[]): Strategy {
  // A refresh fails only while the breaker is open, and the stale page is then the right answer.
  if (uses.includes('soft-ttl')) return (cache) => coalescedServingStale(cache, { onError() {} });
  return uses.includes('singleflight') ? coalesced : naive;
}

export const cascade = defineCase({
  id: 'cascade',
  title: 'One page takes the others down',
  question: 'How does one expired page break pages that have nothing to do with it?',
  params,
  presets: {},
  variants,
  metrics: {
    unrelated_success_rate: 'The share of requests for unrelated pages that succeeded.',
    campaign_success_rate: 'The share of requests for the campaign page that succeeded.',
    batch_success_rate: 'The share of requests for the batch that succeeded.',
    refused_connections: 'Requests that found the cache out of connections, and went straight to the origin.',
  },
  headline: { unrelated_success_rate: 'higher', success_rate: 'higher' },
  size(params) {
    mustFallWithin(params.duration, 'campaign_ttl', params.campaign_ttl);
    return steadySize({ ...params, rps: params.rps + params.unrelated_rps + params.batch_rps + params.bot_rps });
  },

  async run(experiment, params, { uses }) {
    // Ids: the unrelated pages, then the batch, then the campaign page. Those above do not exist.
    const campaignId = 2 * params.keys;
    const products = campaignId + 1;
    const shop = new Shop(experiment, { ...params, keys: products });
    const filter = new BloomFilter(products);
    const connections = new CacheConnections(params.connections, () => experiment.mark('connections run out'));
    const guard = uses.includes('breaker') ? markedBreaker(experiment) : unguarded;
    const load: LoadPrice = ({ key }) =>
      guard(() => {
        const price = shop.price(Number(key), Number(key) === campaignId ? params.campaign_cost : params.cost);
        return uses.includes('breaker') ? withDeadline(experiment.clock, params.timeout, price) : price;
      });

    function pages({ name, rps, ttl, firstId, count }: Pages) {
      const cache = shop.cache({ ttl: negativeCache(0, ttl), softFraction: uses.includes('soft-ttl') ? 0.6 : 1 });
      const connected = connections.through(strategyFor(uses)(cache));
      const getPrice = shop.front(uses.includes('bloom') ? bloomGuard(filter, null, connected) : connected, load);
      const existing = Math.max(0, Math.min(count, products - firstId));
      for (const id of times(existing, (offset) => firstId + offset)) {
        filter.add(String(id));
        shop.warm(cache, id);
      }
      const nextOffset = popularity(count, 0, experiment.random(name));
      return {
        schedule: experiment.schedule({ ...params, rps }, name),
        tally: new Tally(),
        serve: () => getPrice(firstId + nextOffset()).catch(degradeWhileOpen),
      };
    }

    const { keys, batch_ttl } = params;
    const forEver = fixedTtl(Infinity);
    const batchTtl = uses.includes('jitter')
      ? jitterAround(batch_ttl, 0.5, experiment.random('jitter'))
      : fixedTtl(batch_ttl);
    const campaignTtl = fixedTtl(params.campaign_ttl);
    const unrelated = pages({ name: 'unrelated', rps: params.unrelated_rps, ttl: forEver, firstId: 0, count: keys });
    const batch = pages({ name: 'batch', rps: params.batch_rps, ttl: batchTtl, firstId: keys, count: keys });
    const campaign = pages({ name: 'campaign', rps: params.rps, ttl: campaignTtl, firstId: campaignId, count: 1 });
    const bot = pages({ name: 'bot', rps: params.bot_rps, ttl: forEver, firstId: products, count: 1e9 });

    experiment.mark('campaign expires', params.campaign_ttl);
    experiment.mark('batch expires', params.batch_ttl);
    await experiment.play(unrelated, batch, campaign, bot);
    return {
      unrelated_success_rate: unrelated.tally.successRate,
      campaign_success_rate: campaign.tally.successRate,
      batch_success_rate: batch.tally.successRate,
      refused_connections: connections.refused,
    };
  },
});
