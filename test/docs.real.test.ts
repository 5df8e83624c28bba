// `npm run docs` runs these tests so that they rewrite the outputs that the docs quote.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { testServer } from './http.ts';
import { pages, read } from './pages.ts';
import { STAMPEDE, scratchDirectory, start } from './processes.ts';
import { QUOTED_OUTPUT, requote } from './quoted-output.ts';

/** What a command of the docs prints on a terminal of 80 columns. */
async function outputOf(written) {
  const { host } = new URL((await testServer()).url);
  const cwd = scratchDirectory();
  symlinkSync(packageFile('examples'), join(cwd, 'examples'));
  const command = written.replace('localhost:8300', host).replace(/npx (--no )?stampede/, `node '${STAMPEDE}'`);
  const args = ['-qc', `stty cols 80 rows 24; ${command} 2>/dev/null`, '/dev/null'];
  return (await start('script', args, { cwd, env: { NO_COLOR: '1' } }).ended).stdout.replaceAll('\r', '');
}

test.each(pages.filter((page) => read(page).match(QUOTED_OUTPUT)))(
  '%s quotes what its commands print',
  async (page) => {
    const outputs = new Map();
    for (const [, , command] of read(page).matchAll(QUOTED_OUTPUT)) outputs.set(command, await outputOf(command));
    const current = read(page).replace(
      QUOTED_OUTPUT,
      (_, opening, command, quoted) => opening + requote(quoted, outputs.get(command)),
    );
    await expect(current).toMatchFileSnapshot(packageFile(page));
  },
);

const squeezed = (text) => text.replace(/\s+/g, ' ');
const workshopSteps = Array.from(
  read('docs/workshop.md').matchAll(/```sh\n(.+)\n```\n\n\*\*See\*\*((?:.+\n)+)/g),
  ([, command, paragraph]) => ({ command, paragraph }),
);

test.each(workshopSteps)('in the workshop, $command shows what the notes say', async ({ command, paragraph }) => {
  const output = squeezed((await outputOf(command)).replace(/,$/gm, ''));
  for (const [, figure] of squeezed(paragraph).matchAll(/`(.+?)`/g)) expect(output).toContain(`${figure} `);
});
