import { Readable } from 'node:stream';
import { diagnoseLog } from '../../app/tools/diagnose/diagnose-log.ts';
import { readLog } from '../../app/tools/diagnose/log/read-log.ts';
import { systemOf } from './systems.ts';
import { FORMS, type Form, writeLog } from './write-log.ts';

/** What `diagnose` made of one log, beside the truth. */
export interface Result extends Form {
  seed: number;
  family: string;
  truth: string;
  hurtSomeone: boolean;
  /** The causes of its findings, each once. */
  found: string[];
  /** Whether any of them was `shown`. */
  isSure: boolean;
}

type Findings = Pick<Result, 'found' | 'isSure'>;

export const isInnocent = ({ truth }: Result) => truth === 'healthy' || truth === 'not the cache';

/** It names the true cause and no other, or none where the cache is innocent. */
export const isRight = (result: Result) => result.found.join() === (isInnocent(result) ? '' : result.truth);

export async function resultsOf(seed: number, forms = FORMS): Promise<Result[]> {
  const system = await systemOf(seed);
  const { family, hurtSomeone } = system;
  const results: Result[] = [];
  // Where nobody waited for another's load, two of the forms are the same.
  const known = new Map<string, Findings>();
  for (const form of forms) {
    const text = writeLog(system, form);
    if (!known.has(text)) {
      const { findings } = diagnoseLog(await readLog(Readable.from([Buffer.from(text)]), { names: {} })).outcome;
      known.set(text, {
        found: [...new Set(findings.map(({ mode }) => mode))],
        isSure: findings.some(({ certainty }) => certainty === 'shown'),
      });
    }
    results.push({
      ...form,
      seed,
      family: family.name,
      truth: family.truth,
      hurtSomeone,
      ...(known.get(text) as Findings),
    });
  }
  return results;
}
