// Preloaded into a measured process: answers each message with the size of its heap after a full collection.
import { getHeapCodeStatistics } from 'node:v8';

process.on('message', () => {
  globalThis.gc?.();
  const code = getHeapCodeStatistics();
  process.send?.({
    allMb: process.memoryUsage().heapUsed / 2 ** 20,
    codeMb: (code.code_and_metadata_size + code.bytecode_and_metadata_size) / 2 ** 20,
  });
});
process.on('disconnect', () => process.exit());
