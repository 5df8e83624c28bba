import { defineConfig } from 'vite';

// One script and one style sheet, which a report carries inside it. They join the dashboard's files.
export default defineConfig({
  build: {
    outDir: '../../../dist/web/assets',
    emptyOutDir: false,
    lib: { entry: 'main.tsx', name: 'report', formats: ['iife'], fileName: () => 'report.js', cssFileName: 'report' },
  },
});
