import { execFileSync } from 'node:child_process';
import { percentile, times } from '../../shared/stats/numbers.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { atLeast, atMost, type Bench, shown } from '../bench.ts';
import { libraries } from './libraries.ts';

interface Speed {
  millionHits: number;
  herdMs: number;
}

const CLOSE_RIVALS = ['stampede-lab', 'lru-cache', 'async-cache-dedupe'];

function measure(name: string): Speed {
  const args = ['--import', 'tsx', packageFile('bench/peers/speed-of-one.ts'), name];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

export const run: Bench = async () => {
  // The close rivals take turns, so that a slow spell of the machine falls on all of them.
  const rounds = times(5, () => CLOSE_RIVALS.map(measure));
  const median = (name: string, figure: keyof Speed) =>
    percentile(
      rounds.map((round) => (round[CLOSE_RIVALS.indexOf(name)] as Speed)[figure]),
      50,
    );
  const speedOf = (name: string) =>
    CLOSE_RIVALS.includes(name)
      ? { millionHits: median(name, 'millionHits'), herdMs: median(name, 'herdMs') }
      : measure(name);
  const speeds = new Map(Object.keys(libraries).map((name) => [name, speedOf(name)]));
  const of = (name: string) => speeds.get(name) as Speed;
  const ours = of('stampede-lab');
  const peers = [...speeds.keys()].slice(1);

  const hits = peers.map((name) => {
    const what = `  against ${name} (${of(name).millionHits.toFixed(2)})`;
    const ratio = ours.millionHits / of(name).millionHits;
    const least = { 'lru-cache': 0.95, 'async-cache-dedupe': 1.5 }[name];
    return least ? atLeast(what, ratio, least) : shown(what, ratio, '×');
  });
  const herds = peers.map((name) => {
    const what = `  against ${name} (${Math.round(of(name).herdMs)} ms)`;
    const ratio = ours.herdMs / of(name).herdMs;
    return name === 'lru-cache' ? atMost(what, ratio, 1) : shown(what, ratio, '×');
  });
  return [
    shown('awaited warm hits', ours.millionHits, ' million/s'),
    ...hits,
    shown('100,000 callers on one cold key', ours.herdMs, ' ms'),
    ...herds,
  ];
};
