import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { testServer } from './http.ts';
import { pages, read } from './pages.ts';
import { STAMPEDE, scratchDirectory, start } from './processes.ts';

const squeezed = (text) => text.replace(/,$/gm, '').replace(/\s+/g, ' ');

/** What a command of the docs prints on a terminal of 80 columns. */
async function outputOf(written) {
  const { host } = new URL((await testServer()).url);
  const cwd = scratchDirectory();
  symlinkSync(packageFile('examples'), join(cwd, 'examples'));
  const command = written.replace('localhost:8300', host).replace(/npx (--no )?stampede/, `node '${STAMPEDE}'`);
  const args = ['-qc', `stty cols 80 rows 24; ${command} 2>/dev/null`, '/dev/null'];
  return squeezed((await start('script', args, { cwd, env: { NO_COLOR: '1' } }).ended).stdout.replaceAll('\r', ''));
}

// Below a command stands either its output, with … for what is left out, or a paragraph that starts with See.
const examples = pages.flatMap((page) =>
  Array.from(
    read(page).matchAll(/```sh\n(.+)\n```\n\n(?:```text\n([^`]+)```|\*\*See\*\*((?:.+\n)+))/g),
    ([, command, output, paragraph]) => ({
      page,
      command,
      promised:
        output?.split('\n').filter((line) => line.trim() !== '…') ??
        Array.from(squeezed(paragraph).matchAll(/`(.+?)`/g), ([, figure]) => `${figure} `),
    }),
  ),
);

test('every page that should show output does', () => expect(new Set(examples.map(({ page }) => page)).size).toBe(28));

test.each(examples)('$page: $command shows what the page says', async ({ command, promised }) => {
  const output = await outputOf(command);
  for (const line of promised) expect(output).toContain(squeezed(line).trimStart());
});
