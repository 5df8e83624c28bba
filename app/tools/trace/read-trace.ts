import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { CsvError, parse } from 'csv-parse/sync';
import { RUN_LIMITS } from '../../../shared/engine/limits.ts';
import { InputError, quote } from '../../../shared/params/input-error.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { whyUnreadable } from '../io/files.ts';
import { findLayout, type Layout, MAX_ROW_BYTES } from './layout.ts';

const MAX_BYTES = 256 * 2 ** 20;

const refusal = (problem: string) => new InputError('trace', problem);

/** The requests of a file, in order, with each distinct key replaced by a number. */
export async function readTrace(path: string, column: string | undefined): Promise<Int32Array> {
  const file = await readBounded(path);
  if (file.length === 0) throw refusal(`${quote(path)} is empty.`);
  if (file[0] === 0x1f && file[1] === 0x8b) throw refusal('is compressed with gzip. Unpack it first.');
  if (/^{".*}\r?\n{"/.test(file.toString('utf8', 0, 10_000)))
    throw refusal('is JSON lines. Take the keys out first, as with jq -r .key.');
  if (hasLongLine(file))
    throw refusal(
      `has a line of over ${formatNumber(MAX_ROW_BYTES)} bytes, which is the limit. Put each request on a line of its own.`,
    );
  const layout = findLayout(file, column);
  const keyOf = layout.column ? keyIn(layout.column) : (cells: string[]) => cells.join('\0');
  const ids = new Map<string, number>();
  const trace: number[] = [];

  function take(cells: string[], { lines }: { lines: number }): null {
    const key = keyOf(layout.cellsOf(cells), lines);
    if (!key) return null;
    // Undecodable bytes all read as U+FFFD, which would make different keys one.
    if (/[\0\uFFFD]/.test(key)) throw refusal(`is not UTF-8 text at line ${lines}. Save it as UTF-8, uncompressed.`);
    if (!ids.has(key)) ids.set(key, ids.size);
    if (trace.push(ids.get(key) as number) > RUN_LIMITS.requests) {
      throw refusal(`has over ${formatNumber(RUN_LIMITS.requests)} requests, which is the limit. Use a part of it.`);
    }
    return null;
  }

  try {
    parse(file, { ...layout.csv, on_record: take });
  } catch (error) {
    throw error instanceof CsvError ? refusal(`is not valid CSV. ${error.message.slice(0, 200)}`) : error;
  }
  if (trace.length === 0) throw refusal(`${quote(path)} has no keys in it.`);
  return Int32Array.from(trace);
}

/** The CSV parser's own limit does not count delimiters, so a line of nothing else would fill the memory. */
function hasLongLine(file: Buffer): boolean {
  for (let start = 0; start + MAX_ROW_BYTES < file.length; ) {
    const part = file.subarray(start, start + MAX_ROW_BYTES + 1);
    const lastEnd = Math.max(part.lastIndexOf('\n'), part.lastIndexOf('\r'));
    if (lastEnd < 0) return true;
    start += lastEnd + 1;
  }
  return false;
}

async function readBounded(path: string): Promise<Buffer> {
  try {
    // A pipe has no size, so the read is bounded too.
    const file = (await stat(path)).size <= MAX_BYTES && (await buffer(createReadStream(path, { end: MAX_BYTES })));
    if (file && file.length <= MAX_BYTES) return file;
  } catch (error) {
    throw refusal(`${quote(path)} ${whyUnreadable(error)}.`);
  }
  throw refusal(`is over ${MAX_BYTES / 2 ** 20} MB, which is the limit. Use a part of it.`);
}

/** Skips empty rows, whatever stands above the header, and the header wherever it is repeated. */
function keyIn({ index, width, header }: NonNullable<Layout['column']>) {
  let isBelowHeader = !header;
  return (cells: string[], line: number): string | undefined => {
    const isHeader = cells.length === header?.length && cells.every((cell, at) => cell === header[at]);
    isBelowHeader ||= isHeader;
    if (isHeader || !isBelowHeader || cells.length === 0) return undefined;
    if (cells.length > width)
      throw refusal(
        `has ${cells.length} cells at line ${line}, where other rows have ${width}. Quote a value that holds the delimiter.`,
      );
    if (!cells[index])
      throw refusal(`has no ${header ? quote(header[index] as string) : `column ${index + 1}`} at line ${line}.`);
    return cells[index];
  };
}
