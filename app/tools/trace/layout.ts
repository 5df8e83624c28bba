import { type Options, parse } from 'csv-parse/sync';
import { InputError, quote } from '../../../shared/params/input-error.ts';

const DELIMITERS = [',', ';', '\t'];
const SAMPLE_ROWS = 30;

/** Line ends are listed because files that were joined or edited mix them. */
const ANY_FILE: Options = {
  bom: true,
  trim: true,
  skip_empty_lines: true,
  relax_column_count: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};
/** No text file holds a NUL, so as a delimiter it leaves each line whole. */
const WHOLE_LINES: Options = { ...ANY_FILE, delimiter: '\0', quote: false };

export interface Layout {
  csv: Options;
  /** The header's cells, and where among them the key is. Without it, each line is a key. */
  header?: { cells: string[]; keyIndex: number };
}

export const withoutTrailingBlanks = (cells: string[]) => cells.slice(0, cells.findLastIndex(Boolean) + 1);

function sample(file: Buffer, csv: Options): string[][] {
  try {
    return parse(file, { ...csv, to: SAMPLE_ROWS }).map(withoutTrailingBlanks);
  } catch {
    // Not this delimiter. If the file is broken for all of them, the caller says so.
    return [];
  }
}

/** Works out how the file is laid out, and refuses to guess where two readings would give different keys. */
export function findLayout(file: Buffer, column: string | undefined): Layout {
  const readings = DELIMITERS.map((delimiter) => {
    const csv: Options = { ...ANY_FILE, delimiter, relax_quotes: true };
    const rows = sample(file, csv);
    return { csv, rows, splitRows: rows.filter((cells) => cells.length > 1) };
  }).sort((a, b) => b.splitRows.length - a.splitRows.length);
  const best = readings[0] as (typeof readings)[number];
  const headings = (best.splitRows[0] ?? best.rows[0] ?? []).slice(0, 12).map(quote).join(', ');

  if (column === undefined) {
    if (best.splitRows.length > best.rows.length / 2) {
      throw new InputError('trace', `has several columns (${headings}). Name the one with the keys in --column.`);
    }
    const [first, ...rest] = sample(file, WHOLE_LINES).map(([line]) => /^\d+$/.test(line ?? ''));
    if (first === false && rest.length >= 2 && rest.every(Boolean)) {
      throw new InputError(
        'trace',
        `starts with ${headings}, above numbers. If that is a heading, name it in --column.`,
      );
    }
    return { csv: WHOLE_LINES };
  }

  const isWanted = (cell: string) => cell.toLowerCase() === column.trim().toLowerCase();
  for (const { csv, rows } of readings) {
    const cells = rows.find((row) => row.some(isWanted));
    if (!cells) continue;
    if (cells.filter(isWanted).length > 1)
      throw new InputError('column', `${quote(column)} heads more than one column.`);
    return { csv, header: { cells, keyIndex: cells.findIndex(isWanted) } };
  }
  throw new InputError(
    'column',
    `${quote(column)} is not a heading in the trace, which starts with: ${headings || 'nothing readable'}.`,
  );
}
