import type { Parsed } from '../../scenario/values.ts';
import { varies } from '../settings.ts';
import type { BaseScenario } from '../stage.ts';
import type { originKeys } from './keys.ts';

export type OriginScenario = BaseScenario & Parsed<typeof originKeys> & { app: { pool: number; timeout?: number } };

/** How many calls can run at once: the replicas' own pools may allow fewer than the origin would. */
export const usablePoolOf = ({ origin, app }: OriginScenario) => Math.min(origin.pool, app.replicas * app.pool);

/** How many calls can run at full speed. */
export const parallelismOf = (scenario: OriginScenario) =>
  Math.min(usablePoolOf(scenario), scenario.origin.cores ?? Infinity);

/** Whether so many calls can run that they slow each other down. */
export const sharesCores = (scenario: OriginScenario) => parallelismOf(scenario) < usablePoolOf(scenario);

/** Whether no later change alters the capacity, so that a queued call's start can be predicted. */
export const isLastCapacity = ({ phases, since }: OriginScenario) =>
  !varies(
    phases.filter((phase) => phase.since >= since),
    ({ origin, app }) => [origin, app.pool, app.replicas],
  );
