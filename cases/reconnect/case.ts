import { z } from 'zod';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { round } from '../../shared/stats/numbers.ts';

/** Clients do not all notice a dropped connection in the same instant. */
const NOTICE_WITHIN_MS = 50;

const params = z.object({
  clients: param.clients(2000, 500_000),
  cost: param.cost(20, 'one handshake'),
  pool: param.pool(8),
  cores: param.cores('unlimited'),
  timeout: duration('How long a client waits for one handshake.', '1s', '1ms', '1h'),
  retry_after: duration('The pause before a client without jitter tries again.', '1s', '1ms', '1h'),
  window: duration('For the variant jittered, the longest that a client waits before each try.', '8s'),
  batches: integer('For the variant rolling, how many batches the instances restart in.', 10, 1, 10_000),
  batch_every: duration('The time from one batch to the next.', '1s'),
  duration: duration('How long to wait for the clients to come back.', '25s', '100ms'),
});

export const reconnect = scenarioCase({
  id: 'reconnect',
  title: 'A deploy drops every connection',
  question: 'How do thousands of clients get back in when each handshake is costly?',
  params,
  presets: {},
  variants: {
    'all-at-once': { summary: 'Every connection drops, and every client reconnects immediately.' },
    jittered: {
      summary: 'Every connection drops, and each client waits a random time.',
      patch(params) {
        const window = written.time(params.window);
        // The first try needs the jitter most: that is when everyone is in step.
        return {
          traffic: { clients: { delay: window, retry: { backoff: 'full-jitter', base: window, cap: window } } },
        };
      },
    },
    rolling: {
      summary: 'Instances restart in batches, and their clients reconnect immediately.',
      patch: ({ batches, batch_every }) => ({
        traffic: { clients: { crowd: { batches, every: written.time(batch_every) } } },
      }),
    },
  },
  metrics: {
    all_back_ms: 'The time from the start of the deploy until the last client is connected, or null if one never is.',
  },
  headline: { success_rate: 'higher', p99_wait_ms: 'lower' },
  sizing: () => ({ scaledBy: 'clients' }),
  scenario(params) {
    mustFallWithin(params.duration, 'batch_every', (params.batches - 1) * params.batch_every + NOTICE_WITHIN_MS);
    return {
      duration: written.time(params.duration),
      traffic: {
        // One request is one client's time offline, so the waits in the report are what its user feels.
        clients: {
          crowd: { size: params.clients, within: written.time(NOTICE_WITHIN_MS) },
          cost: written.time(params.cost),
          timeout: written.time(params.timeout),
          retry: { times: 'unlimited', backoff: 'fixed', base: written.time(params.retry_after) },
        },
      },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  marks: () => ({ deploy: 0 }),
  measure: ({ experiment: { recorder, clock } }) => ({
    all_back_ms: recorder.tally.endings.failed > 0 ? null : round(clock.now()),
  }),
});
