import { setTimeout as delay } from 'node:timers/promises';
import { type BurstResult, patienceMs, sendBurst } from './burst.ts';
import { type ProbeKey, SERIAL } from './counting-origin.ts';

export const PHASES = ['cold', 'expired', 'missing', 'origin-error', 'uncacheable'] as const;

export type PhaseName = (typeof PHASES)[number];

export interface Phase extends BurstResult {
  origin_computations: number;
  stampede_depth: number;
  /** Callers who got an answer that the origin had made for another. */
  shared_answers: number;
}

export type Phases = Partial<Record<PhaseName, Phase>>;

/** A refresh that nobody waits for may reach the origin just after the last caller has its answer. */
const STRAGGLER_MS = 250;

export function urlOf(base: URL, { token }: ProbeKey): URL {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${token}`;
  return url;
}

/** Sends `callers` requests at one key together, and counts what reaches the origin. */
export async function runPhase(base: URL, key: ProbeKey, callers: number, costMs: number): Promise<Phase> {
  key.computations = key.depth = 0;
  const serials: string[] = [];
  const giveUpAt = performance.now() + 2 * patienceMs(callers, costMs);
  const burst = await sendBurst(urlOf(base, key), callers, costMs, ({ body }) =>
    serials.push(...(SERIAL.exec(body) ?? [])),
  );
  do await delay(STRAGGLER_MS);
  while (key.atOrigin > 0 && performance.now() < giveUpAt);
  return {
    ...burst,
    origin_computations: key.computations,
    stampede_depth: key.depth,
    shared_answers: serials.length - new Set(serials).size,
  };
}
