import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { table } from '../../app/cli/terminal.ts';
import { checkFile } from '../../app/tools/races/node/check-file.ts';
import type { CheckResult } from '../../app/tools/races/supervise.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { atMost, type Bench, elapsedMs, shown } from '../bench.ts';

const SEEDS = [1, 2, 3];

function cell(results: CheckResult[]): string {
  const failures = results.filter(({ failure }) => failure).length;
  if (results.some(({ skipped }) => skipped)) return '-';
  return failures === 0
    ? 'pass'
    : failures === results.length
      ? 'fail'
      : `fails ${failures} of ${results.length} seeds`;
}

/** `stampede check` on each adapter in examples/caches. */
export const run: Bench = async () => {
  const files = readdirSync(packageFile('examples/caches'));
  const byLibrary = new Map<string, CheckResult[]>();
  let slowestMs = 0;
  for (const file of files) {
    const results: CheckResult[] = [];
    for (const seed of SEEDS) {
      const check = async () => results.push(...(await checkFile(packageFile(`examples/caches/${file}`), seed)));
      slowestMs = Math.max(slowestMs, await elapsedMs(check));
    }
    byLibrary.set(basename(file, '.js'), results);
  }
  const ours = byLibrary.get('create-cache') as CheckResult[];
  const rows = [...new Set(ours.map(({ name }) => name))].map((check) => [
    check,
    ...[...byLibrary.values()].map((results) => cell(results.filter(({ name }) => name === check))),
  ]);
  console.log(`${table(['', ...byLibrary.keys()], rows, files.length + 1)}\n`);
  return [
    atMost(
      'checks that createCache does not pass',
      ours.filter(({ failure, skipped }) => failure || skipped).length,
      0,
      '',
    ),
    shown('the slowest check of one file', slowestMs, ' ms'),
  ];
};
