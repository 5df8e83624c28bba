import childProcess from 'node:child_process';
import crypto from 'node:crypto';
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import net from 'node:net';
import zlib from 'node:zlib';

type Call = (...args: unknown[]) => unknown;

const functionsOf = (owner: object) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner)).flatMap(([name, { value, writable }]) =>
    typeof value === 'function' && writable && /^[a-z]/.test(name) && name !== 'constructor' ? name : [],
  );

/**
 * Calls `stop` before a connection is made, so that a module which is wired to a real Redis writes nothing there.
 * It guards against slips, and is no sandbox.
 */
export function forbidIo(stop: (what: string) => never) {
  let isImporting = false;

  function forbid(what: string, owner: object, names: string[], applies = (_args: unknown[]) => true): void {
    const calls = owner as Record<string, Call>;
    for (const name of names) {
      calls[name] = new Proxy(calls[name] as Call, {
        apply: (call, self, args) => (applies(args) ? stop(what) : Reflect.apply(call, self, args)),
      });
    }
  }
  // Node reads files to import a module, and the module may read its settings.
  const afterImport = () => !isImporting;
  const withCallback = (args: unknown[]) => !isImporting && typeof args.at(-1) === 'function';

  forbid('the network', globalThis, ['fetch']);
  forbid('the network', net.Socket.prototype, ['connect']);
  forbid('the network', net.Server.prototype, ['listen']);
  forbid('the network', dgram, ['createSocket']);
  for (const owner of [dns, dns.promises].flatMap((each) => [each, each.Resolver.prototype]))
    forbid(
      'the network',
      owner,
      functionsOf(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name)),
    );
  forbid('another process', childProcess, functionsOf(childProcess));
  forbid('a file', fs, ['writeFileSync', 'appendFileSync']);
  forbid('a file', fs, functionsOf(fs), withCallback);
  forbid('a file', fs.promises, functionsOf(fs.promises), afterImport);
  const subtle = Object.getPrototypeOf(crypto.subtle);
  forbid('crypto on another thread', subtle, functionsOf(subtle), afterImport);
  forbid('crypto on another thread', crypto, functionsOf(crypto), withCallback);
  forbid('zlib on another thread', zlib, functionsOf(zlib), withCallback);

  return {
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
