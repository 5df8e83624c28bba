import { z } from 'zod';
import { combined, patched } from '../../../shared/model/scenario/patch.ts';
import { rpsAt } from './answers/headroom.ts';
import { scaled } from './scaling.ts';
import { withSharedCores } from './shared-cores.ts';
import { judgeQuickly } from './shortcuts.ts';
import { judgeSurvival } from './survival.ts';
import type { Trial, Trials } from './trials.ts';

const MULTIPLES = [0.25, 0.5, 0.75, 1, 1.5, 2, 4];

const point = z.object({
  traffic: z.number().describe("The traffic, as a multiple of the scenario's."),
  cost: z.number().describe("The cost of every query, as a multiple of the scenario's."),
  verdict: z.enum(['meets', 'misses', 'cannot tell', 'too big']),
});

export const safeRegion = z.object({
  variant: z.string(),
  rps: z.number().nullable().describe("The file's requests a second at the peak, or null if it has a crowd too."),
  cost_ms: z.number().nullable().describe("The file's mean cost of a query, or null if it has several."),
  points: z.array(point),
  unknown: z.string().optional().describe('Why there are no points, and what to do.'),
});

export type SafeRegion = z.output<typeof safeRegion>;
export type RegionPoint = z.output<typeof point>;

function verdictOf(trial: Trial | undefined): RegionPoint['verdict'] {
  if (!trial) return 'too big';
  if (trial.meets === null) return 'cannot tell';
  return trial.meets ? 'meets' : 'misses';
}

async function verdictAt(trials: Trials, asIs: Trial, traffic: number, cost: number): Promise<RegionPoint['verdict']> {
  if (traffic === 1 && cost === 1) return verdictOf(asIs);
  // One after the other, since each rewrites the whole list of events.
  const busier = scaled(asIs.written, 'traffic', traffic) ?? {};
  const changes = combined(busier, scaled(patched(asIs.written, busier), 'cost', cost) ?? {});
  const verdict = verdictOf(await judgeQuickly(trials, asIs, changes));
  // A file with no `cores` gets an answer only if that is the same when queries slow each other down.
  const sharedCores = withSharedCores(asIs.scenario);
  if (!sharedCores) return verdict;
  return verdictOf(await judgeQuickly(trials, asIs, combined(changes, sharedCores))) === verdict
    ? verdict
    : 'cannot tell';
}

/**
 * Where a variant meets its targets as its traffic and its queries' cost vary. Every point is simulated, because none
 * follows from another: with a cache, less traffic means fewer hits, which can miss a target for latency.
 */
export async function findSafeRegion(trials: Trials): Promise<SafeRegion> {
  const { asIs, meets, unknown } = await judgeSurvival(trials);
  const traffics = asIs.scenario.phases.flatMap(({ traffic }) => Object.values(traffic));
  const [cost = 0, ...otherCosts] = new Set(traffics.map((traffic) => traffic.cost.mean));
  const region = {
    variant: trials.variant,
    rps: traffics.some(({ crowd }) => crowd) ? null : rpsAt(asIs, 1),
    cost_ms: otherCosts.length === 0 ? cost : null,
  };
  if (meets === null) return { ...region, points: [], unknown };
  // The least traffic first, so that only the biggest runs are left out at the limit on requests.
  const points = MULTIPLES.flatMap((traffic) =>
    MULTIPLES.map(async (cost) => ({ traffic, cost, verdict: await verdictAt(trials, asIs, traffic, cost) })),
  );
  return { ...region, points: await Promise.all(points) };
}
