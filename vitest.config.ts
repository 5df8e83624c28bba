import { defineConfig } from 'vitest/config';

const filesNamed = (...names: string[]) => names.map((name) => `{app,cases,shared,test}/**/${name}.test.ts`);

export default defineConfig({
  test: {
    maxWorkers: '100%',
    // No test changes a module, so the files of one worker can share their imports.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: 'quick', include: filesNamed('*'), exclude: filesNamed('*.long', '*.real') } },
      // Long simulations, and searches through many seeds or inputs.
      { extends: true, test: { name: 'long', include: filesNamed('*.long'), testTimeout: 600_000 } },
      // Real servers, a browser and real seconds. They start when the simulations have left them the cores.
      {
        extends: true,
        test: {
          name: 'real',
          isolate: true,
          include: filesNamed('*.real'),
          testTimeout: 600_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
