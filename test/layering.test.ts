import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { scratchDirectory, start } from './processes.ts';

test.each([
  ['shared/library/cache/x.ts', "import '../../engine/run.ts';", 'one way'],
  ['shared/engine/x.ts', "import '../model/origin.ts';", 'one way'],
  ['shared/model/x.ts', "import '../../cases/index.ts';", 'one way'],
  ['shared/stats/x.ts', "import '../library/index.ts';", 'one way'],
  ['cases/one/x.ts', "import '../../app/tools/files.ts';", 'one way'],
  ['app/tools/x.ts', "import '../http/server.ts';", 'one way'],
  ['app/lab/x.ts', "import '../cli/main.ts';", 'one way'],
  ['shared/model/x.ts', "import { setTimeout as delay } from 'node:timers/promises';\ndelay(1);", 'Take a Clock'],
  ['shared/model/x.ts', "import { randomUUID } from 'node:crypto';\nrandomUUID();", 'or a Random'],
  ['cases/one/x.ts', "import '../two/case.ts';", 'never imports another case'],
  ['cases/one/x.ts', 'export const x = Date.now();', 'Take a Clock'],
  ['shared/library/cache/x.ts', 'setTimeout(() => {}, 1);', 'Take a Clock'],
  ['shared/library/cache/x.ts', 'export const x = Math.random();', 'Take a Random'],
])('the linter refuses, in %s: %s', async (file, code, message) => {
  const cwd = scratchDirectory();
  for (const name of ['biome.json', 'lint']) cpSync(packageFile(name), join(cwd, name), { recursive: true });
  mkdirSync(dirname(join(cwd, file)), { recursive: true });
  writeFileSync(join(cwd, file), code);
  const biome = packageFile('node_modules/@biomejs/biome/bin/biome');
  const result = await start(process.execPath, [biome, 'lint', '--vcs-enabled=false', file], { cwd }).ended;
  expect([result.code, result.stderr]).toEqual([1, expect.stringContaining(message)]);
});
