import { cpus, totalmem } from 'node:os';
import { table } from '../app/cli/terminal.ts';
import type { Bench } from './bench.ts';

const benches: Record<string, () => Promise<Bench>> = {
  speed: async () => (await import('./peers/speed.ts')).benchSpeed,
  guarantees: async () => (await import('./peers/guarantees.ts')).benchGuarantees,
  check: async () => (await import('./check.ts')).benchCheck,
  http: async () => (await import('./http.ts')).benchHttp,
  startup: async () => (await import('./startup.ts')).benchStartup,
  server: async () => (await import('./server.ts')).benchServer,
  room: async () => (await import('./room.ts')).benchRoom,
  engine: async () => (await import('./engine.ts')).benchEngine,
  advice: async () => (await import('./advice.ts')).benchAdvice,
  reality: async () => (await import('./real-stack/compare.ts')).benchReality,
  scale: async () => (await import('./scale.ts')).benchScale,
  stores: async () => (await import('./stores.ts')).benchStores,
  diagnose: async () => (await import('./diagnose.ts')).benchDiagnose,
  incidents: async () => (await import('./incidents/index.ts')).benchIncidents,
  corpus: async () => (await import('./corpus.ts')).benchCorpus,
  clocks: async () => (await import('./clocks.ts')).benchClocks,
  soak: async () => (await import('./soak.ts')).benchSoak,
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benches);
const gigabytes = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} cores, ${gigabytes} GB`,
);

for (const name of wanted) {
  const load = benches[name];
  if (!load) throw new Error(`No bench is called ${name}. The benches are ${Object.keys(benches).join(', ')}.`);
  console.log(`\n${name}`);
  const bench = await load();
  const figures = await bench();
  const rows = figures.map(({ what, result, target = '', met }) => [
    what,
    result,
    target,
    met === false ? 'MISSED' : met ? 'ok' : '',
  ]);
  console.log(table(['', 'result', 'target', ''], rows, 4));
  if (figures.some(({ met }) => met === false)) process.exitCode = 1;
}
