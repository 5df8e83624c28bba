import { unknownCores } from '../../../../shared/model/stages/origin/stage.ts';
import { withSharedCores } from '../shared-cores.ts';
import type { Survival } from '../survival.ts';
import type { Trials } from '../trials.ts';
import { causeOf, missesOf, paragraph, servedOf } from './figures.ts';

export function survivalAnswer({ asIs, meets, unknown }: Survival, { bounds }: Trials): string {
  if (meets === null) return `The lab cannot tell. ${unknown}`;
  if (!meets) return paragraph('No.', missesOf(asIs, bounds), causeOf(asIs));
  // With no pool to take for the number of cores, that assumption could not be tested.
  return paragraph('Yes.', servedOf(asIs), !withSharedCores(asIs.scenario) && unknownCores(asIs.scenario));
}
