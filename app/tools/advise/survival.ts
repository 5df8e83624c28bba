import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import { serializeDuration } from '../../../shared/stats/duration.ts';
import { capitalize } from '../../../shared/stats/format.ts';
import { DISAGREES } from '../diagnose/scenario/disagreement.ts';
import type { RunDoubt } from './doubts.ts';
import { neededLengthOf, repeatsLengthOf } from './run-length.ts';
import { withSharedCores } from './shared-cores.ts';
import { judgeQuickly } from './shortcuts.ts';
import type { Trial, Trials } from './trials.ts';

const MOST_DOUBLINGS = 2;
const STILL_DISAGREES = `This scenario was fitted to a log, and its run disagrees with that log. Correct its figures until the run matches what you saw, and then remove the word ${DISAGREES} from its title.`;

export interface Survival {
  /** The whole run of the variant as it is. */
  asIs: Trial;
  /** That run's verdict, unless something outside the run puts it in doubt. */
  meets: boolean | null;
  /** Why there is no verdict, and what to do about it, as sentences. */
  unknown?: string;
  /** The doubt is about the file itself, so no other run of it would be worth more. */
  isFileInDoubt?: boolean;
  /** Why the runs are longer than the file says, as a sentence. */
  lengthened?: string;
}

/** Runs the variant for long enough that its verdict is that of the system, if that can be afforded. */
async function runAsIs(trials: Trials): Promise<Pick<Survival, 'asIs' | 'lengthened'>> {
  const needed = neededLengthOf(trials.scenario, trials.bounds);
  let why = needed.ms > trials.writtenDuration && trials.lengthen(needed.ms) && `to show ${needed.what}`;
  const repeatsMs = repeatsLengthOf(trials.scenario, trials.bounds);
  if (repeatsMs > trials.scenario.duration && trials.lengthen(repeatsMs))
    why = 'to show many expiries, since chance decides how bad each one is';
  let asIs = (await trials.run({})) as Trial;
  for (let doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
    if (!asIs.doubt?.tryMs || !trials.lengthen(asIs.doubt.tryMs)) break;
    why = 'because the system had not yet stabilised at the end of a shorter run';
    asIs = (await trials.run({})) as Trial;
  }
  const [before, after] = [trials.writtenDuration, asIs.scenario.duration].map(serializeDuration);
  return {
    asIs,
    lengthened: why ? `Each run was extended from the scenario's ${before} to ${after}, ${why}.` : undefined,
  };
}

async function dependsOnCores(trials: Trials, asIs: Trial): Promise<string | undefined> {
  const changes = withSharedCores(asIs.scenario);
  const shared = changes && (await judgeQuickly(trials, asIs, changes));
  if (!shared || Boolean(shared.meets) === asIs.meets) return undefined;
  const [does, doesNot] = ['survives', 'does not survive'];
  return (
    `It ${asIs.meets ? does : doesNot} if queries never slow each other down, as the scenario assumes. ` +
    `It ${shared.meets === null ? 'may not survive' : shared.meets ? does : doesNot} if they share the CPU, as in most databases. ` +
    "Set origin.cores to the database's cores, and keep origin.pool only if a pooler really limits its connections."
  );
}

function explain({ reason, tryMs, remedy }: RunDoubt): string {
  const longer = tryMs && `Run it for longer, with --set duration=${serializeDuration(tryMs)}.`;
  return [`${capitalize(reason)}.`, longer, remedy].filter(Boolean).join(' ');
}

export async function judgeSurvival(trials: Trials): Promise<Survival> {
  const run = await runAsIs(trials);
  const { result, report, doubt, meets } = run.asIs;
  if (!result.metrics.requests)
    throw new ScenarioTextError('No request arrived, so there is nothing to advise on. Raise rps, or the duration.');
  if (!report.expectations?.length)
    throw new ScenarioTextError(
      `The variant ${trials.variant} reports none of the metrics under expect. Add a target that applies to it, such as success_rate.`,
    );

  if (trials.declared.title.includes(DISAGREES))
    return { ...run, meets: null, unknown: STILL_DISAGREES, isFileInDoubt: true };
  if (doubt) return { ...run, meets, unknown: explain(doubt), isFileInDoubt: doubt.isAboutTargets };
  const unknown = await dependsOnCores(trials, run.asIs);
  return unknown ? { ...run, meets: null, unknown, isFileInDoubt: true } : { ...run, meets };
}
