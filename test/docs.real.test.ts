import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cases } from '../cases/index.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { testServer } from './http.ts';
import { scratchDirectory, start } from './processes.ts';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(packageFile('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
  ...cases.map(({ id }) => `cases/${id}/README.md`),
];
const read = (page) => readFileSync(packageFile(page), 'utf8');
const squeezed = (text) => text.replace(/\s+/g, ' ');

/** A step is a command and the paragraph after it that starts with See. Each code span there must be in the output. */
for (const [page, count] of [
  ['docs/workshop.md', 9],
  ['docs/incidents.md', 1],
  ['docs/scenarios.md', 3],
  ['docs/cases.md', 1],
  ['docs/advice.md', 1],
  ['docs/your-code.md', 1],
]) {
  test(`the commands of ${page} show the figures that it says`, async () => {
    const { host } = new URL((await testServer()).url);
    const steps = [...read(page).matchAll(/```sh\n(.+)\n```\n\n\*\*See\*\*((?:.+\n)+)/g)];
    expect(steps).toHaveLength(count);
    for (const [, written, promised] of steps) {
      const command = written.replace('localhost:8300', host).replace('npx stampede', 'node bin/stampede.js');
      const { stdout } = await start('sh', ['-c', command]).ended;
      for (const [, figure] of squeezed(promised).matchAll(/`(.+?)`/g)) {
        expect(squeezed(stdout.replace(/,$/gm, ''))).toContain(`${figure} `);
      }
    }
  });
}

test('the JavaScript examples run', async () => {
  const cwd = scratchDirectory();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageFile('.'), join(cwd, 'node_modules/stampede-lab'));
  const examples = pages.flatMap((page) => Array.from(read(page).matchAll(/```js\n(.+?)```/gs), ([, code]) => code));
  expect(examples).toHaveLength(5);
  for (const code of examples) {
    const { stdout, stderr } = await start(process.execPath, ['--input-type=module', '-e', code], { cwd }).ended;
    expect([stderr, stdout]).toEqual(['', expect.stringContaining('value')]);
  }
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (path) =>
    Array.from(readFileSync(path, 'utf8').matchAll(/^#+ (.+)/gm), ([, heading]) =>
      heading.toLowerCase().replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\(([^)#]*)(?:#([^)]+))?\)/g)).flatMap(([link, file, anchor]) => {
      const path = packageFile(file ? join(dirname(page), file) : page);
      return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
