import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/engine/case.ts';
import { spreadOver } from '../../shared/engine/schedule.ts';
import {
  type Backoff,
  type BackoffOptions,
  decorrelatedJitter,
  equalJitter,
  exponentialBackoff,
  fullJitter,
  immediate,
} from '../../shared/library/resilience/backoff.ts';
import { retry } from '../../shared/library/resilience/retry.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { normal } from '../../shared/library/time/random.ts';
import { param } from '../../shared/model/case-params.ts';
import { Ledger } from '../../shared/model/ledger.ts';
import { recordedOrigin } from '../../shared/model/recorded-origin.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { mean, round, times } from '../../shared/stats/numbers.ts';

const CONFLICT = new Error('The row has changed since it was read');

const params = z.object({
  clients: param.clients(100, 2000),
  runs: integer('How many independent trials to average over. They run in parallel, each on its own row.', 20, 1, 1000),
  base: duration('The base of the backoff, from which the waits grow.', '5ms', '1ms', '1m'),
  cap: duration('The longest wait.', '2s', '1ms', '1h'),
  timeout: param.timeout('5m'),
});

const variants: Record<string, Variant & { backoff(options: BackoffOptions): Backoff }> = {
  immediate: { summary: 'Try again at once.', backoff: immediate },
  exponential: { summary: 'Wait v = min(cap, 2ⁿ × base).', backoff: exponentialBackoff },
  'equal-jitter': { summary: 'Wait between v/2 and v.', backoff: equalJitter },
  'full-jitter': { summary: 'Wait between 0 and v.', backoff: fullJitter },
  decorrelated: { summary: 'Wait between the base and three times the last wait.', backoff: decorrelatedJitter },
};

export const contention = defineCase({
  id: 'contention',
  title: 'Many writers, one row',
  question: 'Which backoff gets a crowd of writers through one versioned row with the least work?',
  params,
  presets: {},
  variants,
  metrics: {
    attempts: 'The mean number of write attempts in one trial.',
    completion_ms: 'The mean time until the last client in a trial has completed its write.',
  },
  headline: { attempts: 'lower', completion_ms: 'lower' },
  wording: { attempts: ['the writers needed {attempt}'], completion_ms: ['the last finished after {}'] },
  curve: 'clients=10,25,50,100,150',
  // With no backoff, attempts grow as about a quarter of the square of the clients.
  size: ({ clients, runs, timeout }) => ({
    duration: 0,
    timeout,
    requests: runs * Math.max(clients, clients ** 2 / 4),
    scaledBy: 'clients',
    interval: 200,
  }),

  async run(experiment, { clients, runs, base, cap }, variant) {
    const { clock } = experiment;
    const ledger = experiment.own(new Ledger());
    const origin = recordedOrigin(experiment, { pool: Infinity });
    const network = experiment.random('network');
    const message = () => sleep(clock, Math.abs(normal(network, 10, 2)));
    const backoff = variant.backoff({ baseMs: base, capMs: cap, random: experiment.random('jitter') });
    const policy = { clock, retries: Infinity, backoff, isRetryable: (error: unknown) => error === CONFLICT };
    const finishedAt = times(runs, () => 0);
    let unfinished = clients * runs;
    let attempts = 0;

    async function readThenWrite(row: number): Promise<void> {
      await message();
      const version = ledger.version(row);
      await message();
      await message();
      attempts++;
      const written = await origin.compute(0, () => ledger.writeIfAt(row, version));
      await message();
      if (!written) throw CONFLICT;
    }

    await experiment.play({
      schedule: spreadOver(clients * runs, 0),
      async serve(client) {
        await retry(policy, () => readThenWrite(client % runs));
        finishedAt[client % runs] = clock.now();
        unfinished--;
      },
    });
    return { attempts: round(attempts / runs), completion_ms: unfinished > 0 ? null : round(mean(finishedAt)) };
  },
});
