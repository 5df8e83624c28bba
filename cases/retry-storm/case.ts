import { z } from 'zod';
import { PeakRate } from '../../shared/engine/peak-rate.ts';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { duration, integer } from '../../shared/params/fields.ts';

const CROWD_WINDOW_MS = 50;

const params = z.object({
  clients: integer(
    'How many extra requests arrive just as the origin stalls, on top of the steady traffic.',
    1000,
    0,
    1_000_000,
  ),
  rps: param.rps(50),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('28s'),
  cost: param.cost(10),
  pool: param.pool(20),
  cores: param.cores('unlimited'),
  timeout: duration('How long a client waits for one attempt.', '200ms', '1ms', '1h'),
  stall_at: duration('When the origin stalls.', '1s', '0s'),
  stall: duration(
    'How long the stall lasts. During it, calls queue up and the origin starts none of them.',
    '2s',
    '0s',
  ),
  retries: integer('How many times a client retries.', 4, 0, 100),
  base: duration('The wait for fixed backoff, and the starting value for the exponential kinds.', '500ms', '1ms', '1h'),
  cap: duration('The longest exponential wait.', '8s', '1ms', '1h'),
  breakers: integer(
    'How many separate programs send the traffic. Each has its own circuit breaker or retry budget.',
    1,
    1,
    100_000,
  ),
});

const backingOff = <const Name extends string>(backoff: Name) => ({ traffic: { users: { retry: { backoff } } } });

export const retryStorm = scenarioCase({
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
  variants: {
    'no-retry': { summary: 'A timeout is final.', patch: { traffic: { users: { retry: null } } } },
    immediate: { summary: 'Try again at once.', patch: backingOff('immediate') },
    fixed: {
      summary: 'Wait the same time before each retry.',
      patch: { traffic: { users: { retry: { backoff: 'fixed', cap: null } } } },
    },
    exponential: { summary: 'Wait 2ⁿ × base.', patch: backingOff('exponential') },
    'exponential-jitter': {
      summary: 'Wait 2ⁿ × base, plus up to one base at random.',
      patch: backingOff('exponential-jitter'),
    },
    'full-jitter': { summary: 'Wait anything up to 2ⁿ × base.', patch: backingOff('full-jitter') },
    budget: {
      summary: 'Full jitter, plus a retry budget that only successes refill.',
      patch: { traffic: { users: { retry: { backoff: 'full-jitter', budget: true } } } },
    },
    breaker: {
      summary: 'Full jitter, plus a circuit breaker that stops sending while calls fail.',
      patch: { traffic: { users: { retry: { backoff: 'full-jitter' }, breaker: true } } },
    },
  },
  metrics: { retry_wave: 'The most retries within any 100 ms.' },
  headline: { success_rate: 'higher', retry_wave: 'lower' },
  wording: { retry_wave: ['retries peaked at {} in 100 ms', 'there were no retries'] },
  sizing: ({ clients, rps, duration }) => ({ scaledBy: clients > (rps * duration) / 1000 ? 'clients' : 'rps' }),
  scenario(params) {
    mustFallWithin(params.duration, 'stall_at', params.stall_at + CROWD_WINDOW_MS);
    const at = written.time(params.stall_at);
    return {
      duration: written.time(params.duration),
      traffic: {
        users: {
          ...written.traffic(params),
          crowd: params.clients > 0 ? { size: params.clients, at, within: written.time(CROWD_WINDOW_MS) } : undefined,
          retry: {
            times: params.retries,
            backoff: 'immediate',
            base: written.time(params.base),
            cap: written.time(params.cap),
          },
          clients: params.breakers,
        },
      },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
      events: [{ at, do: 'stall', target: 'origin', for: written.time(params.stall) }],
    };
  },
  reports: ['attempts', 'goodput'],
  observer({ clock }) {
    const retries = new PeakRate(100);
    return { retries, retrySent: () => retries.record(clock.now()) };
  },
  measure: (_system, _params, { retries }) => ({ retry_wave: retries.peak }),
});
