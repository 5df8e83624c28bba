import { plural } from '../../stats/format.ts';
import type { Fact } from './stage.ts';

/** Says who has each of the things that are there. Results depend on whether a breaker, say, is shared. */
export function describeOwnership(count: number, owner: string, things: Record<string, unknown>): Fact[] {
  return Object.keys(things)
    .filter((thing) => things[thing])
    .map((thing) =>
      count === 1 ? `One ${owner} has the only ${thing}.` : `Each of ${plural(count, owner)} has its own ${thing}.`,
    );
}
