import { unknownCores } from '../../../../shared/model/stages/origin/stage.ts';
import type { Survival } from '../survival.ts';
import type { Trials } from '../trials.ts';
import { causeOf, missesOf, paragraph, servedOf } from './figures.ts';

export function survivalAnswer({ asIs, meets, unknown }: Survival, { bounds }: Trials): string {
  if (meets === null) return `The lab cannot tell. ${unknown}`;
  if (!meets) return paragraph('No.', missesOf(asIs, bounds), causeOf(asIs));
  // The test with shared cores took the pool for their number, and a database may have far fewer.
  return paragraph('Yes.', servedOf(asIs), unknownCores(asIs.scenario));
}
