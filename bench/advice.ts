import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory } from '../shared/system/clean-up.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atMost, type Bench, shown } from './bench.ts';

/** Its advice gave every trial a whole run, and made about half as many of them. */
const YARDSTICK_COMMIT = '2b5cce3';

/** Loaded into the measured process, whose CPU time includes that of its threads. */
const PRINT_CPU_TIME = `data:text/javascript,${encodeURIComponent(`
  import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.error(JSON.stringify(process.cpuUsage())));
`)}`;

function measureAdvice(checkout: string): { cpuSeconds: number; runs: number } {
  const command = [join(checkout, 'bin/stampede.js'), 'advise', packageFile('bench/flush-at-the-peak.yaml'), '--json'];
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', PRINT_CPU_TIME, ...command], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const { user, system } = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
  return { cpuSeconds: (user + system) / 1e6, runs: JSON.parse(stdout).runs };
}

function buildYardstick(directory: string): void {
  const archive = execFileSync('git', ['archive', YARDSTICK_COMMIT], { cwd: packageFile('.'), maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd: directory, input: archive });
  symlinkSync(packageFile('node_modules'), join(directory, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { cwd: directory });
}

/** The CPU time of the advice for the big scenario, beside that of an earlier commit on the same machine. */
export const benchAdvice: Bench = async () => {
  const directory = temporaryDirectory();
  try {
    buildYardstick(directory.path);
    const [now, before] = [measureAdvice(packageFile('.')), measureAdvice(directory.path)];
    return [
      shown(`advice at commit ${YARDSTICK_COMMIT}, from ${before.runs} runs`, before.cpuSeconds, ' CPU seconds'),
      shown(`advice now, from ${now.runs} runs`, now.cpuSeconds, ' CPU seconds'),
      atMost('  as a share of that', (100 * now.cpuSeconds) / before.cpuSeconds, 25, '%'),
    ];
  } finally {
    directory.close();
  }
};
