import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { table } from '../../app/cli/terminal.ts';
import { checkFile } from '../../app/tools/check-file/node/check-file.ts';
import type { CheckResult } from '../../app/tools/check-file/supervise.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import { atMost, type Bench, shown } from '../bench.ts';

const SEEDS = [1, 2, 3];
/** So that no race is slowed by the start of another's process. */
const MS_BETWEEN_RACES = 1500;

/** For each adapter, its result in each check. */
type Cells = Map<string, Map<string, string>>;

const adaptersIn = (folder: string) =>
  readdirSync(packageFile(folder)).flatMap((name) => (name.endsWith('.js') ? packageFile(`${folder}/${name}`) : []));

function cell(results: CheckResult[]): string {
  const failures = results.filter(({ failure }) => failure).length;
  if (results.some(({ skipped }) => skipped)) return '-';
  if (failures === 0) return 'pass';
  return failures === results.length ? 'fail' : `fails ${failures} of ${results.length} seeds`;
}

async function printedTable(adapters: string[]): Promise<Cells> {
  const cells: Cells = new Map();
  for (const adapter of adapters) {
    const results: CheckResult[] = [];
    for (const seed of SEEDS) results.push(...(await checkFile(adapter, seed)));
    cells.set(adapter, new Map(results.map(({ name }) => [name, cell(results.filter((each) => each.name === name))])));
  }
  const columns = [...cells.values()];
  const rows = [...(columns[0]?.keys() ?? [])].map((check) => [check, ...columns.map((each) => each.get(check) ?? '')]);
  console.log(`${table(['', ...adapters.map((path) => basename(path, '.js'))], rows, adapters.length + 1)}\n`);
  return cells;
}

async function onRealRedis(adapter: string, check: string): Promise<string> {
  const server = await startRedis();
  try {
    const race = spawn(process.execPath, [packageFile('bench/peers/race-on-redis.js'), adapter, check], {
      env: { ...process.env, REDIS_URL: server.url },
    });
    let output = '';
    for (const stream of [race.stdout, race.stderr]) stream.on('data', (text) => (output += text));
    const [code] = await once(race, 'close');
    // A crash is a result only if Redis's refusal of a write caused it.
    if (!/The race has ended|NOREPLICAS/.test(output)) return `no result (${output.slice(0, 200)})`;
    return code === 0 ? 'pass' : 'fail';
  } finally {
    await server.close();
  }
}

/** Each check that some set-up fails is played for all of them, so that the real Redis can disagree in both ways. */
async function disagreementsWith(cells: Cells): Promise<[races: number, disagreements: number]> {
  const failed = new Set(
    [...cells.values()].flatMap((own) =>
      [...own].flatMap(([check, result]) => (result.startsWith('fail') ? check : [])),
    ),
  );
  const races = [...cells].flatMap(([adapter, own]) =>
    [...failed].map((check) => ({ adapter, check, simulated: own.get(check) })),
  );
  const agreed = await Promise.all(
    races.map(async ({ adapter, check, simulated }, at) => {
      await delay(at * MS_BETWEEN_RACES);
      const real = await onRealRedis(adapter, check);
      if (real !== simulated)
        console.log(`${basename(adapter)}, ${check}: ${simulated} when simulated, and ${real} on Redis`);
      return real === simulated;
    }),
  );
  return [races.length, agreed.filter((agrees) => !agrees).length];
}

/** `stampede check` on each adapter in examples/caches. */
export const benchGuarantees: Bench = async () => {
  const ours = packageFile('examples/caches/create-cache.js');
  const onRedis = await printedTable([ours, ...adaptersIn('examples/caches/redis')]);
  await printedTable(adaptersIn('examples/caches').filter((adapter) => adapter !== ours));
  const [races, disagreements] = await disagreementsWith(onRedis);
  return [
    atMost(
      'checks that createCache does not pass',
      [...(onRedis.get(ours)?.values() ?? [])].filter((result) => result !== 'pass').length,
      0,
      '',
    ),
    shown('races that were played again on a real Redis', races, ''),
    atMost('  with another result', disagreements, 0, ''),
  ];
};
