import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { z } from 'zod';
import { integer } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { parseParams } from '../../shared/params/parse.ts';
import { checkFile } from '../tools/check-file/node/check-file.ts';
import { checkOutcomeOf } from '../tools/check-file/outcome.ts';
import { DEFAULT_SEED } from '../tools/check-file/supervise.ts';
import { type CheckOutcome, checkUrl } from '../tools/check-url/check.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { refuseScenarioFile } from './not-a-scenario.ts';
import { addFlags } from './options.ts';
import { printOutcome } from './print-outcome.ts';
import { colour, table, withProgress, wrap } from './terminal.ts';
import { watchCode } from './watch.ts';

const fileOptions = z.object({
  seed: integer('For a file, the seed for the random timings that are tried.', DEFAULT_SEED, 0, 2 ** 31 - 1),
});

export function declareCheck(command: Command): void {
  const typed = addFlags(command, fileOptions);
  command
    .description(
      'Given a file, test the cache function in it against the race conditions that break real caches. ' +
        'Given a URL, test a server that implements the Case 13 contract, in any language. That test resets its cache and counters.',
    )
    .argument('<file or url>', 'A JavaScript module, or the URL of a server, with or without /13.')
    .option('--strict', 'For a file, also fail on the extra checks, which otherwise only give advice.')
    .option('--watch', 'For a file, check again each time that it is saved, and explain only the first failure.')
    .option('--json', 'Print JSON.')
    .addHelpText('after', `\nThe module must have this shape:\n${MODULE}`)
    .action(async (target: string, { json, ...switches }: { json?: boolean; strict?: boolean; watch?: boolean }) => {
      exitOnInterrupt();
      refuseScenarioFile(target, 'a JavaScript module or the URL of a server');
      const print = (outcome: CheckOutcome) => printOutcome(outcome, json, () => checkTable(outcome));
      if (!isFile(target)) {
        const [misplaced] = Object.keys(switches);
        if (misplaced) throw new InputError(misplaced, 'applies only to a file, not to a URL.');
        return print(await withProgress((show) => checkUrl(target, show)));
      }
      const { strict = false, watch } = switches;
      const { seed } = parseParams(fileOptions, typed());
      const run = async () => checkOutcomeOf(await checkFile(target, seed), strict);
      if (!watch) return print(await run());
      await watchCode(target, async () => print(json ? await run() : firstFailureOf(await run())));
    });
}

const MODULE = `  export default function ({ load, store, ttlMs }) {
    return { async get(key) { … }, async invalidate(key) { … } };
  }`;

/** A URL may be as short as "localhost", so a name is a file only if it looks like one, or is one. */
function isFile(target: string): boolean {
  if (target.includes('://')) return false;
  return /^[./]|\.[cm]?[jt]sx?$/.test(target) || statSync(target, { throwIfNoEntry: false })?.isFile() === true;
}

function firstFailureOf(outcome: CheckOutcome): CheckOutcome {
  const findings = outcome.findings.slice(0, 1);
  return { ...outcome, findings, advice: outcome.advice.slice(0, 1 - findings.length) };
}

function checkTable({ checks }: CheckOutcome): string {
  const besideNames = Math.max(...checks.map(({ name }) => `skipped  ${name} (extra)  `.length));
  const rows = checks.map(({ name, expects, required, passed, skipped }) => [
    skipped
      ? colour.dim('skipped')
      : passed
        ? colour.green('pass')
        : required
          ? colour.red('FAIL')
          : colour.yellow('advice'),
    required ? name : `${name} (extra)`,
    wrap(skipped ? `(${skipped})` : expects, 0, besideNames),
  ]);
  return table(['', 'check', 'what must hold'], rows, 3);
}
