import { planChoices } from '../../shared/engine/plan.ts';
import { runSequentially } from '../../shared/engine/run.ts';
import { ReadCounts } from '../../shared/model/read-counts.ts';
import { readDocument } from '../../shared/model/scenario/document.ts';
import { fileCase } from '../../shared/model/scenario/file-case.ts';
import type { Scenario } from '../../shared/model/scenario/schema.ts';
import type { Clients } from '../../shared/model/stages/clients/clients.ts';
import { clients } from '../../shared/model/stages/clients/stage.ts';
import type { Handler } from '../../shared/model/stages/request.ts';
import { runSystem, type System } from '../../shared/model/system/system.ts';

/** What really became of one request. */
export interface Attempt {
  traffic: string;
  key: string;
  at: number;
  /** Infinity if it was never answered. */
  tookMs: number;
  node: number;
  answer?: 'found' | 'not found' | 'error';
  /** It has a hit, a stale answer or a wait for another's load, unless it went to the origin itself. */
  counts: ReadCounts;
}

/** Runs a scenario on the virtual clock, and watches each request on its way. */
export async function attemptsOf(written: Record<string, unknown>, seed: number): Promise<Attempt[]> {
  const attempts = new Map<ReadCounts | undefined, Attempt>();
  const watching =
    ({ experiment: { clock } }: System, system: Handler): Handler =>
    (request) => {
      const counts = new ReadCounts();
      const attempt: Attempt = {
        traffic: request.flow.name,
        key: request.key,
        at: clock.now(),
        tookMs: Infinity,
        node: 0,
        counts,
      };
      attempts.set(counts, attempt);
      const end = (answer: Attempt['answer']) => Object.assign(attempt, { answer, tookMs: clock.now() - attempt.at });
      const answer = system({ ...request, pageCounts: counts });
      answer.then(
        (value) => end(value === null ? 'not found' : 'found'),
        () => end('error'),
      );
      return answer;
    };

  const declared = fileCase(written);
  declared.run = async (experiment) => {
    await runSystem(
      experiment,
      readDocument(written).variants.get('as-is') as Scenario,
      { cacheAsked: ({ pageCounts }, node) => Object.assign(attempts.get(pageCounts) ?? {}, { node }) },
      (system) => {
        const senders = system.partOf(clients) as Clients;
        const play = senders.play.bind(senders);
        senders.play = (handler) => play(watching(system, handler));
      },
    );
    return {};
  };
  await runSequentially(
    declared,
    planChoices(declared, [{ params: written, written: {} }], { seed, seeds: 1, clock: 'virtual', interval: 0 }),
  );
  return [...attempts.values()];
}
