import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { MAX_ENTRY_LENGTH, type OnEntry } from './shapes/entry.ts';
import { pathOfEntries, readJsonDocument } from './shapes/json-document.ts';
import { readLines } from './shapes/lines.ts';
import { delimiterOf, type IsHeader, readTable } from './shapes/table.ts';

/** The first chunks, of at least `length` together if there is so much, and then all the chunks from the start. */
async function peek<T extends { length: number }>(source: AsyncIterable<T>, length: number) {
  const chunks = source[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let seen = 0; seen < length; ) {
    const next = await chunks.next();
    if (next.done) break;
    head.push(next.value);
    seen += next.value.length;
  }
  async function* whole() {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return { head, whole: whole() };
}

/** Reads a log of any shape, plain or gzip. Returns false if gzip data ends too early. */
export async function readEntries(source: Readable, isHeader: IsHeader, onEntry: OnEntry): Promise<boolean> {
  let isWhole = true;
  async function* decoded() {
    const { head, whole } = await peek<Buffer>(source, 1);
    // Standard input has no name to go by. No text starts with gzip's first byte.
    const bytes = head[0]?.[0] === 0x1f ? pipeline(whole, createGunzip(), () => {}) : whole;
    const decoder = new TextDecoder();
    try {
      for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') throw error;
      isWhole = false;
    }
  }

  try {
    const { head, whole: text } = await peek(decoded(), MAX_ENTRY_LENGTH);
    const start = head.join('').slice(0, MAX_ENTRY_LENGTH);
    const path = pathOfEntries(start, isHeader);
    const delimiter = path ? undefined : delimiterOf(start, isHeader);
    if (path) await readJsonDocument(text, path, onEntry);
    else if (delimiter) await readTable(text, delimiter, isHeader, onEntry);
    else await readLines(text, onEntry);
  } finally {
    source.destroy();
  }
  return isWhole;
}
