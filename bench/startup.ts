import { execFileSync } from 'node:child_process';
import { percentile } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atMost, type Bench, elapsedMs, shown } from './bench.ts';

export const benchStartup: Bench = async () => {
  const startMs = (...args: string[]) => elapsedMs(() => execFileSync(process.execPath, args));
  const [bare, help] = [[], []] as [number[], number[]];
  for (let round = 0; round < 21; round++) {
    bare.push(await startMs('-e', '0'));
    help.push(await startMs(packageFile('bin/stampede.js'), '--help'));
  }
  const helpMs = percentile(help, 50);
  return [shown('stampede --help', helpMs, ' ms'), atMost('  against a bare node', helpMs / percentile(bare, 50), 3)];
};
