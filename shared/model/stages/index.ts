import type { Scenario } from '../scenario/schema.ts';
import { bloomFilter } from './bloom-filter.ts';
import { edgeCache, localCache, sharedCache } from './cache/stage.ts';
import { clients } from './clients/stage.ts';
import { consistency } from './consistency.ts';
import { demand } from './demand.ts';
import { fallback } from './fallback.ts';
import { guards } from './guards.ts';
import { origin } from './origin/stage.ts';
import { pool } from './pool.ts';
import { reads } from './reads.ts';
import { replicas } from './replicas/stage.ts';
import type { Stage } from './stage.ts';
import { throttle } from './throttle.ts';
import { workers } from './workers.ts';

// biome-ignore lint/suspicious/noExplicitAny: A stage is only ever given the part that it built itself.
export type AnyStage = Stage<Scenario, any>;

/** In the order in which a request meets them. Those between `replicas` and `origin` are in each replica. */
export const STAGES: readonly AnyStage[] = [
  clients,
  fallback,
  consistency,
  edgeCache,
  throttle,
  replicas,
  workers,
  reads,
  bloomFilter,
  localCache,
  sharedCache,
  demand,
  guards,
  pool,
  origin,
];

/** The stages of one phase. */
export const stagesIn = (phase: Scenario) => STAGES.filter((stage) => stage.isIn(phase));

/** The stages of a whole run, over all its phases. */
export const stagesOf = ({ phases }: Scenario) => STAGES.filter((stage) => phases.some(stage.isIn));
