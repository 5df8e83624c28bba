import { DEGRADED } from '../../engine/player.ts';
import { OverloadedError } from '../../library/resilience/shedding.ts';
import { flag, type Parsed } from '../scenario/values.ts';
import type { BaseScenario, Stage } from './stage.ts';

export const fallbackKeys = {
  fallback: flag()
    .prefault(false)
    .describe('With true, a request that would be rejected gets a fallback page, and counts as degraded.'),
};

/** Turns a rejection into the fallback page. It is in front of every cache, so the fallback is never cached. */
export const fallback: Stage<BaseScenario & { app: Parsed<typeof fallbackKeys> }> = {
  name: 'fallback',
  isIn: ({ app }) => app.fallback,
  changeable: ['app.fallback'],
  build: (_scenario, { settings }) => ({
    connect(host, connectNext) {
      const next = connectNext(host);
      return (request) =>
        next(request).catch((error) => {
          if (error instanceof OverloadedError && settings.current.app.fallback) return DEGRADED as never;
          throw error;
        });
    },
  }),
};
