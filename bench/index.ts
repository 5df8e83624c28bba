import { cpus, totalmem } from 'node:os';
import { table } from '../app/cli/terminal.ts';
import type { Bench } from './bench.ts';

const benches: Record<string, () => Promise<{ run: Bench }>> = {
  speed: () => import('./peers/speed.ts'),
  guarantees: () => import('./peers/guarantees.ts'),
  check: () => import('./check.ts'),
  http: () => import('./http.ts'),
  startup: () => import('./startup.ts'),
  server: () => import('./server.ts'),
  room: () => import('./room.ts'),
  engine: () => import('./engine.ts'),
  advice: () => import('./advice.ts'),
  reality: () => import('./real-stack/compare.ts'),
  scale: () => import('./scale.ts'),
  stores: () => import('./stores.ts'),
  diagnose: () => import('./diagnose.ts'),
  incidents: () => import('./incidents/index.ts'),
  corpus: () => import('./corpus.ts'),
  clocks: () => import('./clocks.ts'),
  soak: () => import('./soak.ts'),
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benches);
const gigabytes = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} cores, ${gigabytes} GB`,
);

for (const name of wanted) {
  const load = benches[name];
  if (!load) throw new Error(`No bench is called ${name}. Known: ${Object.keys(benches).join(', ')}.`);
  console.log(`\n${name}`);
  const figures = await (await load()).run();
  const rows = figures.map(({ what, result, target = '', met }) => [
    what,
    result,
    target,
    met === false ? 'MISSED' : met ? 'ok' : '',
  ]);
  console.log(table(['', 'result', 'target', ''], rows, 4));
  if (figures.some(({ met }) => met === false)) process.exitCode = 1;
}
