import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { Goodput } from '../../shared/experiment/goodput.ts';
import { markedBreaker, unguarded } from '../../shared/experiment/guards.ts';
import { mustFallWithin, param } from '../../shared/experiment/params.ts';
import { PeakRate } from '../../shared/experiment/peak-rate.ts';
import { Shop } from '../../shared/experiment/shop.ts';
import { scatteredOver } from '../../shared/experiment/traffic.ts';
import {
  type Backoff,
  type BackoffOptions,
  exponentialBackoff,
  exponentialJitter,
  fixedBackoff,
  fullJitter,
  immediate,
} from '../../shared/library/resilience/backoff.ts';
import { withDeadline } from '../../shared/library/resilience/deadline.ts';
import { retry } from '../../shared/library/resilience/retry.ts';
import { RetryBudget } from '../../shared/library/resilience/retry-budget.ts';
import { duration, integer } from '../../shared/params/fields.ts';

const CROWD_WINDOW_MS = 50;

const params = z.object({
  clients: integer('A crowd that arrives just as the origin stalls, on top of the steady traffic.', 1000, 0, 1_000_000),
  rps: param.rps(50),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('28s'),
  cost: param.cost(10),
  pool: param.pool(20),
  timeout: duration('How long a client waits for one attempt.', '200ms', '1ms', '1h'),
  stall_at: duration('When the origin stalls.', '1s', '0s'),
  stall: duration('How long it starts nothing, while calls queue up.', '2s', '0s'),
  retries: integer('How often a client tries again.', 4, 0, 100),
  base: duration('The fixed wait, and the unit of the exponential ones.', '500ms', '1ms', '1h'),
  cap: duration('The longest exponential wait.', '8s', '1ms', '1h'),
});

interface Policy extends Variant {
  backoff?(options: BackoffOptions): Backoff;
  budget?: boolean;
  breaker?: boolean;
}

const variants: Record<string, Policy> = {
  'no-retry': { summary: 'A timeout is final.' },
  immediate: { summary: 'Try again at once.', backoff: immediate },
  fixed: { summary: 'Wait the same time before each retry.', backoff: fixedBackoff },
  exponential: { summary: 'Wait 2ⁿ × base.', backoff: exponentialBackoff },
  'exponential-jitter': { summary: 'Wait 2ⁿ × base, plus up to one base at random.', backoff: exponentialJitter },
  'full-jitter': { summary: 'Wait anything up to 2ⁿ × base.', backoff: fullJitter },
  budget: { summary: 'Full jitter, and only successes earn retries.', backoff: fullJitter, budget: true },
  breaker: {
    summary: 'Full jitter, and a breaker that refuses calls while they fail.',
    backoff: fullJitter,
    breaker: true,
  },
};

export const retryStorm = defineCase({
  id: 'retry-storm',
  title: 'Retries keep an outage going',
  question: 'When the origin stalls and clients retry, what lets it get back on its feet?',
  params,
  presets: {
    metastable: {
      summary: 'An origin at 93% of its capacity stalls for 10 s, and each client retries once.',
      params: {
        clients: '0',
        rps: '280',
        arrivals: 'even',
        pool: '3',
        timeout: '1s',
        retries: '1',
        stall_at: '10s',
        stall: '10s',
        duration: '300s',
      },
    },
  },
  variants,
  metrics: { retry_wave: 'The most retries within any 100 ms.' },
  headline: { success_rate: 'higher', retry_wave: 'lower' },
  size({ clients, rps, duration, timeout, retries, stall_at }) {
    mustFallWithin(duration, 'stall_at', stall_at + CROWD_WINDOW_MS);
    const steady = (rps * duration) / 1000;
    return {
      duration,
      timeout,
      requests: (clients + steady) * (retries + 1),
      scaledBy: clients > steady ? 'clients' : 'rps',
    };
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const shop = new Shop(experiment, { ...params, keys: 1 });
    const guard = variant.breaker ? markedBreaker(experiment) : unguarded;
    const policy = {
      clock,
      retries: variant.backoff ? params.retries : 0,
      backoff: (variant.backoff ?? immediate)({
        baseMs: params.base,
        capMs: params.cap,
        random: experiment.random('jitter'),
      }),
      budget: variant.budget ? new RetryBudget() : undefined,
    };
    const goodput = new Goodput(clock, params.timeout);
    const waves = new PeakRate(100);
    let attempts = 0;

    const serve = () =>
      retry(policy, (failures) => {
        attempts++;
        if (failures > 0) waves.record(clock.now());
        return guard(() => withDeadline(clock, params.timeout, goodput.watch(params.cost, shop.price(0))));
      });

    const stallEndsAt = params.stall_at + params.stall;
    clock.at(params.stall_at, () => shop.origin.stallUntil(stallEndsAt));
    experiment.mark('stall', params.stall_at);
    experiment.mark('stall ends', stallEndsAt);
    experiment.measureRecoveryFrom(stallEndsAt);
    // The timeout is per attempt: a request lasts for as long as its client keeps trying.
    await experiment.play(
      { schedule: experiment.schedule(params), timeout: Infinity, serve },
      {
        schedule: scatteredOver(params.clients, CROWD_WINDOW_MS, experiment.random('crowd'), params.stall_at),
        timeout: Infinity,
        serve,
      },
    );
    return { attempts, goodput: goodput.share, retry_wave: waves.peak };
  },
});
