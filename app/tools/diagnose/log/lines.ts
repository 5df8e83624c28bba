import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { quote } from '../../../../shared/params/input-error.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { whyUnreadable } from '../../files.ts';

/** Longer than any request line that a server accepts. It keeps a file with no line ends from filling memory. */
const MAX_LINE = 65_536;

async function decompressed(source: Readable): Promise<AsyncIterable<Buffer>> {
  const chunks: AsyncIterableIterator<Buffer> = source[Symbol.asyncIterator]();
  const first = await chunks.next();
  async function* whole() {
    if (!first.done) yield first.value;
    yield* chunks;
  }
  // Standard input has no name to go by. No text starts with gzip's first byte.
  return first.value?.[0] === 0x1f ? pipeline(whole(), createGunzip(), () => {}) : whole();
}

/** Calls back with each line of a file, or of standard input for "-". Answers false if a gzip file ends too early. */
export async function forEachLine(path: string, onLine: (line: string) => void): Promise<boolean> {
  const source = path === '-' ? process.stdin : createReadStream(path);
  const decoder = new TextDecoder();
  let unfinished = '';
  let isWhole = true;
  try {
    for await (const chunk of await decompressed(source)) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split(/[\r\n]+/);
      unfinished = (lines.pop() as string).slice(0, MAX_LINE);
      for (const line of lines) onLine(line);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (code !== 'Z_BUF_ERROR') throw new CannotRunError(`${quote(path)} ${whyUnreadable(error)}.`);
    isWhole = false;
  } finally {
    source.destroy();
  }
  onLine(unfinished);
  return isWhole;
}
