import type { Command } from 'commander';
import { check } from '../tools/check/check.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { printOutcome } from './print-outcome.ts';
import { colour, table, withProgress } from './terminal.ts';

export function declare(command: Command): void {
  command
    .description('Grade an implementation of the Case 13 contract, in any language. This resets its lab.')
    .argument('<url>', 'The server, with or without /13.')
    .option('--json', 'Print JSON.')
    .action(async (url: string, { json }: { json?: boolean }) => {
      exitOnInterrupt();
      const outcome = await withProgress((show) => check(url, show));
      const rows = outcome.checks.map(({ name, expects, required, passed }) => [
        passed ? colour.green('pass') : required ? colour.red('FAIL') : colour.yellow('advice'),
        required ? name : `${name} (extra)`,
        expects,
      ]);
      printOutcome(outcome, json, () => table(['', 'check', 'expects that'], rows, 3));
    });
}
