import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { mustFallWithin, param } from '../../shared/experiment/params.ts';
import { Shop } from '../../shared/experiment/shop.ts';
import { atTimes } from '../../shared/experiment/traffic.ts';
import { fixedBackoff, fullJitter } from '../../shared/library/resilience/backoff.ts';
import { withDeadline } from '../../shared/library/resilience/deadline.ts';
import { retry } from '../../shared/library/resilience/retry.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { round, times } from '../../shared/stats/numbers.ts';

/** Clients do not all notice a dropped connection in the same instant. */
const NOTICE_WITHIN_MS = 50;

const params = z.object({
  clients: param.clients(2000, 500_000),
  cost: param.cost(20, 'one handshake'),
  pool: param.pool(8),
  timeout: duration('How long a client waits for one handshake.', '1s', '1ms', '1h'),
  retry_after: duration('The pause before a client without jitter tries again.', '1s', '1ms', '1h'),
  window: duration('Under jittered, the most that a client waits before each try.', '8s'),
  batches: integer('Under rolling, how many batches the instances restart in.', 10, 1, 10_000),
  batch_every: duration('The time from one batch to the next.', '1s'),
  duration: duration('How long to wait for the clients to come back.', '25s', '100ms'),
});

const variants: Record<string, Variant & { jitter?: boolean; rolling?: boolean }> = {
  'all-at-once': { summary: 'Every connection drops, and every client dials at once.' },
  jittered: { summary: 'Every connection drops, and each client waits a random time.', jitter: true },
  rolling: { summary: 'Instances restart in batches, and their clients dial at once.', rolling: true },
};

export const reconnect = defineCase({
  id: 'reconnect',
  title: 'A deploy drops every connection',
  question: 'How do thousands of clients get back in when each handshake is costly?',
  params,
  presets: {},
  variants,
  metrics: { all_back_ms: 'From the start of the deploy until the last client is connected; null if one never is.' },
  headline: { success_rate: 'higher', p99_wait_ms: 'lower' },
  size({ clients, duration, timeout, batches, batch_every }) {
    mustFallWithin(duration, 'batch_every', (batches - 1) * batch_every + NOTICE_WITHIN_MS);
    return { duration, timeout, requests: clients * Math.ceil(1 + duration / timeout), scaledBy: 'clients' };
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const shop = new Shop(experiment, { ...params, keys: 1 });
    const backoff = variant.jitter
      ? fullJitter({ baseMs: params.window, capMs: params.window, random: experiment.random('jitter') })
      : fixedBackoff({ baseMs: params.retry_after });
    const notice = experiment.random('notice');
    const droppedAt = (client: number) => (variant.rolling ? (client % params.batches) * params.batch_every : 0);
    let offline = params.clients;

    // One request is one client's time offline, so the waits in the report are what its user feels.
    experiment.mark('deploy', 0);
    await experiment.play({
      schedule: atTimes(times(params.clients, (client) => droppedAt(client) + notice() * NOTICE_WITHIN_MS)),
      timeout: Infinity,
      async serve() {
        // The first try needs the jitter most: that is when everyone is in step.
        if (variant.jitter) await sleep(clock, backoff(0, 0));
        await retry({ clock, retries: Infinity, backoff }, () => withDeadline(clock, params.timeout, shop.price(0)));
        offline--;
      },
    });
    return { all_back_ms: offline > 0 ? null : round(clock.now()) };
  },
});
