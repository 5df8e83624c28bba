import { type Options, parse } from 'csv-parse/sync';
import { InputError, quote } from '../../../shared/params/input-error.ts';
import { percentile } from '../../../shared/stats/numbers.ts';

export const MAX_ROW_BYTES = 100_000;
const SAMPLE_ROWS = 30;
const NUMBER = /^-?\d[\d.,:TZ/+-]*$/;
const USUAL_HEADING = /^((\w+[_ -]|cache|user|item|object|product)?(key|id)|url|uri|path|object|item|name)$/i;
const WHOLE_LINE = '0';

/** Line ends are listed because files that were joined or edited mix them. */
const ANY_FILE: Options = {
  bom: true,
  trim: true,
  skip_empty_lines: true,
  relax_column_count: true,
  max_record_size: MAX_ROW_BYTES,
  record_delimiter: ['\r\n', '\n', '\r'],
};
/** No text file holds a NUL, so as a delimiter it leaves each line whole. */
const WHOLE_LINES: Options = { ...ANY_FILE, delimiter: '\0', quote: false };

interface Reading {
  csv: Options;
  /** Turns what the parser gives into cells. */
  cellsOf(record: string[]): string[];
}

export interface Layout extends Reading {
  /** Without it, each line is a key. */
  column?: {
    index: number;
    /** How many cells a row has. */
    width: number;
    header?: string[];
  };
}

const withoutTrailingBlanks = (cells: string[]) => cells.slice(0, cells.findLastIndex(Boolean) + 1);

const LINES: Reading = { csv: WHOLE_LINES, cellsOf: withoutTrailingBlanks };
const DELIMITED = [',', ';', '\t'].map(
  (delimiter): Reading => ({ csv: { ...ANY_FILE, delimiter, relax_quotes: true }, cellsOf: withoutTrailingBlanks }),
);
const SPACED: Reading = { csv: WHOLE_LINES, cellsOf: (record) => record.join('\0').split(/\s+/).filter(Boolean) };

function sample(file: Buffer, reading: Reading) {
  let rows: string[][] = [];
  try {
    rows = parse(file, { ...reading.csv, to: SAMPLE_ROWS }).map(reading.cellsOf);
  } catch {
    // Not this delimiter. If the file is broken for all of them, the caller says so.
  }
  const splitRows = rows.filter((cells) => cells.length > 1);
  return { reading, rows, splitRows, isSplit: splitRows.length > rows.length / 2 };
}

type Sample = ReturnType<typeof sample>;

/** Works out how the file is laid out, and refuses to guess where two readings would give different keys. */
export function findLayout(file: Buffer, column: string | undefined): Layout {
  const delimited = DELIMITED.map((reading) => sample(file, reading)).sort(
    (a, b) => b.splitRows.length - a.splitRows.length,
  );
  const spaced = sample(file, SPACED);
  const best = delimited[0]?.isSplit || !spaced.isSplit ? (delimited[0] as Sample) : spaced;
  const headings = (best.splitRows[0] ?? best.rows[0] ?? []).slice(0, 12).map(quote).join(', ');
  const wanted = column?.trim().toLowerCase();

  if (wanted === WHOLE_LINE) return LINES;
  if (wanted === undefined) {
    // Words with spaces between, as in "GET /home", are one key. A number among them is a time or a size.
    if (best.isSplit && (best !== spaced || spaced.splitRows.at(-1)?.some((cell) => NUMBER.test(cell)))) {
      throw new InputError(
        'trace',
        `has several columns (${headings}). Give --column the heading or the number of the one with the keys, or ${WHOLE_LINE} for the whole line.`,
      );
    }
    const [first, ...rest] = sample(file, LINES).rows.map(([line]) => /^\d+$/.test(line ?? ''));
    if (first === false && rest.length >= 2 && rest.every(Boolean))
      throw new InputError(
        'trace',
        `starts with ${headings}, above numbers. If that is a heading, name it in --column.`,
      );
    return LINES;
  }

  const width = percentile(
    best.rows.filter(({ length }) => length > 0).map(({ length }) => length),
    75,
  );
  if (/^\d+$/.test(wanted) && Number(wanted) <= width) return byPosition(best, Number(wanted) - 1, width);

  const isWanted = (cell: string) => cell.toLowerCase() === wanted;
  for (const { reading, rows } of [best, ...delimited]) {
    // A number can be a heading only in the first row, since any other may hold it as data.
    const header = (
      /^\d+$/.test(wanted) ? rows.slice(0, 1).filter((row) => !row.every((cell) => NUMBER.test(cell))) : rows
    ).find((row) => row.some(isWanted));
    if (!header) continue;
    if (header.filter(isWanted).length > 1)
      throw new InputError(
        'column',
        `${quote(wanted)} is the heading of more than one column. Give the number of the column instead.`,
      );
    return { ...reading, column: { index: header.findIndex(isWanted), width: header.length, header } };
  }
  throw new InputError(
    'column',
    `${quote(wanted)} is not a heading in the trace, nor one of its ${width} columns. It starts with: ${headings || 'nothing readable'}.`,
  );
}

/** The first full row is a header if it has a word above a column of numbers, or a usual name above the keys. */
function byPosition({ reading, rows }: Sample, index: number, width: number): Layout {
  const [first = [], ...below] = rows.filter((cells) => cells.length >= width);
  const isAboveNumbers = (cell: string, at: number) => {
    // Files that were joined repeat their header.
    const others = below.map((row) => row[at] ?? '').filter((other) => other !== cell);
    return cell !== '' && !NUMBER.test(cell) && others.length > 0 && others.every((other) => NUMBER.test(other));
  };
  const isHeader =
    first.some(isAboveNumbers) || (USUAL_HEADING.test(first[index] ?? '') && !first.some((cell) => NUMBER.test(cell)));
  return {
    ...reading,
    column: {
      index,
      width: isHeader ? first.length : Math.max(...rows.map(({ length }) => length)),
      header: isHeader ? first : undefined,
    },
  };
}
