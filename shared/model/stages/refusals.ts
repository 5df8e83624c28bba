import type { GuardSettings } from './guards.ts';
import type { OriginScenario } from './origin/capacity.ts';

/** Whether anything in a system, in any of its phases, can refuse an attempt. */
export function mayRefuse({ phases }: OriginScenario & { app: GuardSettings }): boolean {
  return phases.some(
    ({ traffic, app, origin }) =>
      Object.values(traffic).some(({ max_rps }) => max_rps < Infinity) ||
      app.max_loads < Infinity ||
      app.breaker ||
      origin.queue < Infinity ||
      origin.reserve ||
      origin.deadline,
  );
}
