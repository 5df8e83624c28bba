import { combined } from '../../../shared/model/scenario/patch.ts';
import { scaled } from './scaling.ts';
import { withSharedCores } from './shared-cores.ts';
import { judgeQuickly } from './shortcuts.ts';
import type { Trial, Trials } from './trials.ts';

/** The search doubles or halves the traffic up to this factor. */
const FARTHEST = 32;
const PRECISION = 1.05;

export interface Headroom {
  /** The largest multiple of the traffic that was run and met the expectations. */
  met?: { multiple: number; trial: Trial };
  /** The smallest multiple above `met` that was run and did not meet them. */
  unmet?: { multiple: number; trial: Trial };
  /** The file has no `cores`, and with shared cores that much traffic is too much. */
  needsIdleCores?: boolean;
}

export const atMultiple = ({ written }: Trial, multiple: number) => scaled(written, 'traffic', multiple) ?? {};

/** Binary search between the known multiples, with trials from `run`. */
async function narrowed(known: Headroom, run: (multiple: number) => Promise<Trial | undefined>): Promise<Headroom> {
  const found = { ...known };
  for (;;) {
    const multiple = nextMultiple(found.met?.multiple, found.unmet?.multiple);
    const trial = multiple && (await run(multiple));
    if (!multiple || !trial) return found;
    found[trial.meets ? 'met' : 'unmet'] = { multiple, trial };
  }
}

/** Assumes that more traffic is never easier. The answer itself is a whole run, so it holds even if that is wrong. */
export async function findHeadroom(trials: Trials, asIs: Trial): Promise<Headroom> {
  const start: Headroom = { [asIs.meets ? 'met' : 'unmet']: { multiple: 1, trial: asIs } };
  const inFull = (multiple: number) => trials.runLongEnough(atMultiple(asIs, multiple), { endWhen: 'missed' });
  let found = await narrowed(start, (multiple) => judgeQuickly(trials, asIs, atMultiple(asIs, multiple)));
  if (found.met && !found.met.trial.isWhole) {
    const { multiple } = found.met;
    const trial = await inFull(multiple);
    found = trial?.meets
      ? { ...found, met: { multiple, trial } }
      : await narrowed({ ...start, ...(trial && { unmet: { multiple, trial } }) }, inFull);
  }
  const sharedCores = withSharedCores(asIs.scenario);
  if (!found.met || !sharedCores) return found;
  const shared = await judgeQuickly(trials, found.met.trial, combined(found.met.trial.changes, sharedCores));
  return { ...found, needsIdleCores: shared && !shared.meets };
}

function nextMultiple(met: number | undefined, unmet: number | undefined): number | undefined {
  if (met && unmet) return unmet / met > PRECISION ? Number(Math.sqrt(met * unmet).toPrecision(3)) : undefined;
  const next = met ? met * 2 : (unmet as number) / 2;
  return next <= FARTHEST && next >= 1 / FARTHEST ? next : undefined;
}
