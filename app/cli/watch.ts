import { existsSync, realpathSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { printable } from '../../shared/params/input-error.ts';
import { reportError } from './report-error.ts';

/** An editor saves in several steps. */
const SETTLE_MS = 100;

/** Runs now, and whenever the file, or other code beside it, is saved. It ends only with the process. */
export async function watchCode(path: string, run: () => Promise<void>): Promise<void> {
  if (!existsSync(path)) return run();
  const file = realpathSync(path);
  let onSave = () => {};
  // The folder, because many editors save by replacing the file.
  watch(dirname(file), (_event, name) => (name === basename(file) || /\.[cm]?[jt]s$/.test(name ?? '')) && onSave());
  for (;;) {
    const saved = new Promise<void>((resolve) => {
      onSave = resolve;
    });
    console.clear();
    await run().catch(reportError);
    console.error(`\nWatching ${printable(path)}. Press Ctrl-C to stop.`);
    await saved;
    await delay(SETTLE_MS);
  }
}
