import { createHook } from 'node:async_hooks';
import childProcess from 'node:child_process';
import fs from 'node:fs';

/** By the names that Node gives its own asynchronous resources. */
const KINDS: [RegExp, string][] = [
  [/^(TCP|UDP|PIPE|GETADDRINFO|GETNAMEINFO|QUERY)/, 'the network'],
  [/^PROCESSWRAP/, 'another process'],
  [/^(FSREQ|FILEHANDLE|FSEVENT|STATWATCHER)/, 'a file'],
];

/** These make no resource that would give them away in time. */
const CALLS: [object, string[], string][] = [
  [globalThis, ['fetch'], 'the network'],
  [childProcess, ['execSync', 'execFileSync', 'spawnSync'], 'another process'],
  [fs, ['writeFileSync', 'appendFileSync'], 'a file'],
];

/**
 * Calls `stop` before a connection is made, so that a module which is wired to a real Redis writes nothing there.
 * It guards against slips, and is no sandbox.
 */
export function forbidIo(stop: (what: string, stack: string | undefined) => never) {
  let isImporting = false;
  // Crypto and zlib make the same resources for their synchronous calls, so only a callback shows real waiting.
  const pooled = new Map<number, Error>();

  createHook({
    init(id, type) {
      if (type === 'PROMISE' || !/^[A-Z\d_]+$/.test(type)) return;
      const what = KINDS.find(([names]) => names.test(type))?.[1];
      if (isImporting && (what === undefined || what === 'a file')) return;
      if (what) stop(what, new Error().stack);
      pooled.set(id, new Error());
    },
    before(id) {
      const origin = pooled.get(id);
      if (origin) stop('work on another thread, such as crypto or zlib with a callback', origin.stack);
    },
  }).enable();

  for (const [owner, names, what] of CALLS) {
    for (const name of names) Object.assign(owner, { [name]: () => stop(what, new Error().stack) });
  }

  return {
    /** Node reads files to import a module, and the module may read its settings. */
    async whileImporting<T>(work: () => Promise<T>): Promise<T> {
      isImporting = true;
      try {
        return await work();
      } finally {
        isImporting = false;
      }
    },
  };
}
