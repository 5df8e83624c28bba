import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { parse } from 'yaml';
import type { LogOutcome } from '../../app/tools/diagnose/diagnose-log.ts';
import type { Comparison } from '../../app/tools/diagnose/scenario/compare.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { atMost, type Figure } from '../bench.ts';

export function diagnosisOf(log: string, ...flags: string[]): LogOutcome & { scenario: Comparison } {
  const args = [packageFile('bin/stampede.js'), 'diagnose', log, '--json', ...flags];
  return JSON.parse(spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout);
}

/** What `diagnose --scenario` makes of a log. */
export function fitOf(log: string, ...flags: string[]) {
  const path = `${log}.yaml`;
  const outcome = diagnosisOf(log, '--scenario', path, ...flags);
  const file = parse(readFileSync(path, 'utf8'));
  rmSync(path);
  return { outcome, file };
}

export const percentOff = (found: number, real: number) => 100 * Math.abs(found / real - 1);

export function failuresOf({ outcome }: ReturnType<typeof fitOf>, mostPercent: number): Figure {
  const { observed = 0, simulated = 0 } = outcome.scenario.figures.find(({ metric }) => metric === 'failed') ?? {};
  const what = `  ${formatNumber(simulated)} simulated failures against ${formatNumber(observed)}`;
  return atMost(what, percentOff(simulated, observed), mostPercent, '%');
}
