import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { serializeDuration } from '../../../../shared/stats/duration.ts';
import { and } from '../../../../shared/stats/format.ts';
import { type Offer, offer, roundMs, type ScenarioPatch, shortestTimeoutOf } from './defence.ts';

export function clientOffers(scenario: Scenario): Offer[] {
  const retrying = Object.entries(scenario.traffic).filter(([, { retry }]) => retry?.times);
  const hasty = retrying.filter(([, { retry }]) => !/jitter|decorrelated/.test(retry?.backoff ?? ''));
  const namesOf = (entries: typeof retrying) => and.format(entries.map(([name]) => name));
  const inEach = (entries: typeof retrying, changes: object): ScenarioPatch => ({
    traffic: Object.fromEntries(entries.map(([name]) => [name, changes])),
  });
  return [
    ...offer(retrying.length, 'no-retries', () => ({
      changes: inEach(retrying, { retry: null }),
      step: `Turn retries off for ${namesOf(retrying)}, in every layer that has them: the app or SDK, the proxy and the service mesh.`,
      code: { nginx: 'proxy_next_upstream off;' },
    })),
    ...offer(hasty.length, 'backoff', (factor) => {
      const baseMs = roundMs(factor * shortestTimeoutOf(scenario));
      return {
        changes: inEach(hasty, { retry: { backoff: 'full-jitter', base: serializeDuration(baseMs), cap: null } }),
        setting: serializeDuration(baseMs),
        step: `Have the clients of ${namesOf(hasty)} wait a random time before each retry, with full jitter and a base of ${serializeDuration(baseMs)}. Their users must be willing to wait that long.`,
        code: {
          'The library': `await retry({ retries: ${hasty[0]?.[1].retry?.times}, backoff: fullJitter({ baseMs: ${baseMs} }) }, call);`,
        },
      };
    }),
  ];
}
