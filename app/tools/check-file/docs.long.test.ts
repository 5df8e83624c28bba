import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../../shared/system/package-file.ts';
import { saved } from '../../../test/caches.ts';
import { read } from '../../../test/pages.ts';
import { scratchDirectory, start } from '../../../test/processes.ts';
import { checks } from './checks/index.ts';
import { checkFile } from './node/check-file.ts';
import { commands } from './redis/commands/index.ts';

const page = read('docs/your-code.md');
const section = (heading) => page.split('\n## ').find((text) => text.startsWith(heading));

const columns = Array.from(page.matchAll(/^\| Check +\| \[.+?\n\n/gms)).flatMap(([table]) => {
  const [head, , ...rows] = table
    .trim()
    .split('\n')
    .map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return head
    .slice(1)
    .map((link, at) => [/\(\.\.\/(.+)\)/.exec(link)[1], rows.map((row) => `${row[0]} ${row[at + 1]}`)]);
});

test('the tables of libraries have every adapter', () => {
  const adapters = readdirSync(packageFile('examples/caches'), { recursive: true }).filter((name) =>
    name.endsWith('.js'),
  );
  expect(columns).toHaveLength(adapters.length);
});

test.each(columns)('%s gives its column', async (adapter, cells) => {
  const results = await checkFile(packageFile(adapter), 1);
  expect(
    results.map(({ name, failure, skipped }) => `\`${name}\` ${skipped ? '-' : failure ? '**fail**' : 'pass'}`),
  ).toEqual(cells);
});

test('the page lists every check, and every command that is more than a handshake', () => {
  expect(Array.from(section('The checks').matchAll(/^\| `(.+?)`/gm), ([, name]) => name)).toEqual(Object.keys(checks));
  const listed = Array.from(
    section('The simulated Redis')
      .match(/^\|.*/gm)
      .join()
      .matchAll(/`([A-Z ]+)`/g),
    ([, name]) => name,
  );
  const known = [...commands].flatMap(([name, { kind }]) =>
    kind !== 'session' || name.startsWith('SCRIPT') ? name : [],
  );
  expect(listed.sort()).toEqual(known.sort());
});

test.each([
  ['node-redis', 0],
  ['plain', 1],
])("the page's adapter and test, beside the %s helper, exit %i", async (helper, code) => {
  const [adapter, guard] = Array.from(page.matchAll(/```javascript\n(.+?)```/gs), ([, text]) => text);
  const cwd = scratchDirectory();
  for (const folder of ['node_modules', 'test']) mkdirSync(join(cwd, folder));
  symlinkSync(packageFile('.'), join(cwd, 'node_modules/stampede-lab'), 'junction');
  symlinkSync(packageFile('node_modules/redis'), join(cwd, 'node_modules/redis'), 'junction');
  cpSync(packageFile(`examples/redis/${helper}/cache.js`), join(cwd, 'test/cache.js'));
  saved('{ "type": "module" }', 'package.json', cwd);
  saved(adapter, 'test/cache-adapter.js', cwd);
  const result = await start(process.execPath, ['--test', saved(guard, 'guard.test.js', cwd)], { cwd }).ended;
  expect([result.code, result.stdout.includes('The check "herd" failed')]).toEqual([code, code === 1]);
});

test("the exercise's worker has nothing of the simulated Redis", () => {
  const assets = packageFile('dist/web/assets');
  const worker = readdirSync(assets).find((name) => name.startsWith('checker.worker'));
  const code = readFileSync(join(assets, worker), 'utf8');
  expect([code.includes('second-read'), /WRONGTYPE|fengari|ECONNREFUSED/.test(code)]).toEqual([true, false]);
});
