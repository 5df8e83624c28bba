import { z } from 'zod';
import { combined, patched } from '../../../shared/model/scenario/patch.ts';
import { rpsAt } from './answers/headroom.ts';
import { scaled } from './scaling.ts';
import { withSharedCores } from './shared-cores.ts';
import { judged } from './shortcuts.ts';
import { judgeSurvival } from './survival.ts';
import type { Trial, Trials } from './trials.ts';

const MULTIPLES = [0.25, 0.5, 0.75, 1, 1.5, 2, 4];

const point = z.object({
  traffic: z.number().describe("As a multiple of the file's."),
  cost: z.number().describe("Of every query, as a multiple of the file's."),
  meets: z.boolean().nullable().describe('null if the runs cannot tell.'),
  simulated: z.boolean().describe('If not, it follows from a harder point that is safe, or an easier one that is not.'),
});

export const safeRegion = z.object({
  variant: z.string(),
  rps: z.number().describe("The file's requests a second, at the peak."),
  cost_ms: z.number().nullable().describe("The file's mean cost of a query, or null if its traffics differ in that."),
  points: z.array(point).describe('By cost and then by traffic, both rising.'),
  unknown: z.string().optional().describe('Why there are no points, and what to do.'),
});

export type SafeRegion = z.output<typeof safeRegion>;
export type RegionPoint = z.output<typeof point>;

/** Without `cores`, a point has an answer only if it is the same when queries slow each other down. */
async function meetsAt(trials: Trials, asIs: Trial, { traffic, cost }: RegionPoint): Promise<boolean | null> {
  // One after the other, since each rewrites the whole list of events.
  const busier = scaled(asIs.written, 'traffic', traffic) ?? {};
  const changes = combined(busier, scaled(patched(asIs.written, busier), 'cost', cost) ?? {});
  const meets = (await judged(trials, asIs, changes))?.meets ?? null;
  const sharedCores = withSharedCores(asIs.scenario);
  if (meets === null || !sharedCores) return meets;
  return (await judged(trials, asIs, combined(changes, sharedCores)))?.meets === meets ? meets : null;
}

/**
 * Where a variant meets its targets as its traffic and its queries' cost vary. It assumes that more of either is never
 * easier, so only the points along the border need a run.
 */
export async function findSafeRegion(trials: Trials): Promise<SafeRegion> {
  const { asIs, meets, unknown } = await judgeSurvival(trials);
  const costs = new Set(Object.values(asIs.scenario.traffic).map(({ cost }) => cost.mean));
  const [costMs = null] = costs.size === 1 ? costs : [];
  const region = { variant: trials.variant, rps: rpsAt(asIs, 1), cost_ms: costMs };
  if (meets === null) return { ...region, points: [], unknown };

  const points = MULTIPLES.flatMap((cost) =>
    MULTIPLES.map((traffic): RegionPoint => ({ traffic, cost, meets: null, simulated: false })),
  );
  function settle(run: RegionPoint, result: boolean | null): void {
    Object.assign(run, { meets: result, simulated: true });
    if (result === null) return;
    const follows = ({ traffic, cost }: RegionPoint) =>
      result ? traffic <= run.traffic && cost <= run.cost : traffic >= run.traffic && cost >= run.cost;
    for (const other of points) if (!other.simulated && follows(other)) other.meets = result;
  }
  settle(points.find(({ traffic, cost }) => traffic === 1 && cost === 1) as RegionPoint, meets);
  // From the corner with dear queries and little traffic, each run settles the rest of a row or of a column.
  for (const next of points.toSorted((a, b) => b.cost - a.cost || a.traffic - b.traffic)) {
    if (next.meets === null && !next.simulated) settle(next, await meetsAt(trials, asIs, next));
  }
  return { ...region, points };
}
