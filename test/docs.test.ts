import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { pages, read } from './pages.ts';
import { scratchDirectory, start } from './processes.ts';
import { QUOTED_OUTPUT, requote } from './quoted-output.ts';

test('the JavaScript examples run', async () => {
  const cwd = scratchDirectory();
  const installed = join(cwd, 'node_modules/@stampede-lab/cache');
  mkdirSync(installed, { recursive: true });
  copyFileSync(packageFile('shared/library/package.json'), join(installed, 'package.json'));
  symlinkSync(packageFile('dist/shared/library'), join(installed, 'dist'), 'junction');
  const examples = pages.flatMap((page) => Array.from(read(page).matchAll(/```js\n(.+?)```/gs), ([, code]) => code));
  expect(examples).not.toEqual([]);
  for (const code of examples) {
    const { stdout, stderr } = await start(process.execPath, ['--input-type=module', '-e', code], { cwd }).ended;
    expect([stderr, stdout]).toEqual(['', expect.stringContaining('value')]);
  }
});

test('the library and the lab have one version, and the same entry points', () => {
  const [lab, library] = ['package.json', 'shared/library/package.json'].map((file) => JSON.parse(read(file)));
  expect([library.version, library.engines]).toEqual([lab.version, lab.engines]);
  for (const [name, file] of Object.entries(library.exports)) {
    expect(lab.exports[name]).toBe(file.replace('./dist/', './dist/shared/library/'));
  }
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (path) =>
    Array.from(readFileSync(path, 'utf8').matchAll(/^#+ (.+)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)).flatMap(([link, file, anchor]) => {
      const path = packageFile(file ? join(dirname(page), file) : page);
      return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test.each(pages.filter((name) => name.startsWith('cases/')))('the README leads to %s', (page) => {
  expect(read('README.md')).toContain(page);
});

test('a quote follows the output, and keeps what it leaves out', () => {
  const output = 'title\nnaive  16 calls\nlock    1 call\nnoise\nThe best variant is lock.\nNext: run it\n';
  const current = 'naive  16 calls\nlock    1 call\n…\nThe best variant is lock.\n…\n';
  expect(requote('naive  15 calls\nlock    2 calls\n…\nThe best one is lock.\n…\n', output)).toBe(current);
  expect(requote(current, output)).toBe(current);
  expect(read('cases/hot-key/README.md')).toMatch(QUOTED_OUTPUT);
});
