import { execFileSync } from 'node:child_process';
import { percentile, times } from '../../shared/stats/numbers.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { atLeast, atMost, type Bench, shown } from '../bench.ts';
import { libraries } from './libraries.ts';

interface Speed {
  millionHits: number;
  herdMs: number;
}

const OURS = 'stampede-lab';
/** The others are far slower, and one round each shows that. */
const ROUNDS: Record<string, number> = { [OURS]: 5, 'lru-cache': 5, 'async-cache-dedupe': 5 };

function measure(name: string): Speed {
  const args = ['--import', 'tsx', packageFile('bench/peers/speed-of-one.ts'), name];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

export const benchSpeed: Bench = async () => {
  // They take turns, so that a slow spell of the machine falls on all of them.
  const names = Object.keys(libraries);
  const runs = times(5, (round) =>
    names.filter((name) => round < (ROUNDS[name] ?? 1)).map((name) => ({ name, ...measure(name) })),
  ).flat();
  const median = (name: string, figure: keyof Speed) =>
    percentile(
      runs.filter((one) => one.name === name).map((one) => one[figure]),
      50,
    );
  const ofPeers = (figure: keyof Speed) => names.filter((name) => name !== OURS).map((name) => median(name, figure));
  return [
    ...names.map((name) => shown(`warm hits: ${name}`, median(name, 'millionHits'), ' million/s')),
    atLeast(
      '  ours against the fastest other',
      median(OURS, 'millionHits') / Math.max(...ofPeers('millionHits')),
      0.95,
    ),
    ...names.map((name) => shown(`100,000 callers on one cold key: ${name}`, median(name, 'herdMs'), ' ms')),
    atMost('  our time against the fastest other', median(OURS, 'herdMs') / Math.min(...ofPeers('herdMs')), 1),
  ];
};
