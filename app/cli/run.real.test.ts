import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { cases } from '../../cases/index.ts';
import { STAMPEDE, start } from '../../test/processes.ts';

test('on a terminal of 80 by 24, a default run fits the screen, and --all has the rest', async () => {
  const shown = async (args) => {
    const command = `stty cols 80 rows 24; ${process.execPath} ${STAMPEDE} run ${args} 2>/dev/null`;
    const { stdout } = await start('script', ['-qec', command, '/dev/null']).ended;
    return stripVTControlCharacters(stdout).trimEnd().split('\r\n');
  };
  for (const { id } of cases.filter(({ liveOnly }) => !liveOnly)) {
    const lines = await shown(id);
    expect([id, lines.length < 24, lines.filter((line) => line.length > 80)]).toEqual([id, true, []]);
  }
  const screen = (await shown('hot-key')).join('\n');
  expect(screen).toMatch(/^lock-no-recheck +1 +5 s +188 /m);
  expect(screen).toMatch(/0 ─{10}▲─+ 26 s\n.*▲ first expiry due at 10 s/);
  expect([screen, (await shown('hot-key --all')).join('\n')].map((text) => text.includes('rebuild_rounds'))).toEqual([
    false,
    true,
  ]);
});
