import { pipeline } from 'node:stream/promises';
import { type Options, parse } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import { entryOf, MAX_ENTRY_LENGTH, type OnEntry } from './entry.ts';

const DELIMITERS = ['\t', ',', ';', '|'];
/** A title, or notes, may stand above the header. */
const LINES_ABOVE_A_HEADER = 20;

/** Line ends are listed because files that were joined or edited mix them. */
const ANY_TABLE: Options = {
  trim: true,
  skip_empty_lines: true,
  skip_records_with_empty_values: true,
  skip_records_with_error: true,
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: MAX_ENTRY_LENGTH,
  record_delimiter: ['\r\n', '\n', '\r'],
};

export type IsHeader = (cells: string[]) => boolean;

/** Undefined unless the text begins as a table does, with a header. */
export function delimiterOf(head: string, isHeader: IsHeader): string | undefined {
  const lines = head.split(/[\r\n]+/, LINES_ABOVE_A_HEADER).filter((line) => !/^#Fields:|\{/.test(line));
  return DELIMITERS.find((delimiter) =>
    lines.some((line) => isHeader(parseAtOnce(line, { ...ANY_TABLE, delimiter })[0] ?? [])),
  );
}

/**
 * Spreadsheets that separate cells with semicolons write a thousand as 1.000. A column that has had whole numbers, and
 * no point that must be a decimal one, is read in that way.
 */
function thousandsRemover(): (cell: string, column: number) => string {
  const seen: ('whole' | 'decimal')[] = [];
  return (cell, column) => {
    if (/^[1-9]\d{0,2}(\.\d{3})+$/.test(cell)) return seen[column] === 'whole' ? cell.replaceAll('.', '') : cell;
    if (/^\d*\.\d+$/.test(cell)) seen[column] = 'decimal';
    else if (/^[1-9]\d*(,\d+)?$/.test(cell)) seen[column] ??= 'whole';
    return cell;
  };
}

/** Some exports, such as Datadog's, write each text as JSON, and so with quotes of its own. */
const unquoted = (cell: string) => /^"([^"]*)"$/.exec(cell)?.[1] ?? cell;

/** Exports that were joined have a header each. */
export async function readTable(
  text: AsyncIterable<string>,
  delimiter: string,
  isHeader: IsHeader,
  onEntry: OnEntry,
): Promise<void> {
  let header: string[] | undefined;
  const tidied = delimiter === ';' ? thousandsRemover() : (cell: string) => cell;
  const onSkip = (error: Error | undefined) => void (header && onEntry(undefined, error?.message ?? ''));
  await pipeline(text, parse({ ...ANY_TABLE, delimiter, on_skip: onSkip }), async (rows: AsyncIterable<string[]>) => {
    for await (const cells of rows) {
      // No header holds a time, which is quicker to see than whether it names the fields.
      if (!cells.some((cell) => /\d\d:\d\d|^\d{9}/.test(cell)) && isHeader(cells)) header = cells;
      else if (header) {
        // A delimiter that was not quoted shifts the cells after it into the wrong columns.
        const fits = cells.findLastIndex(Boolean) < header.length;
        const named = header.map((name, at) => [name, tidied(unquoted(cells[at] ?? ''), at)] as const);
        onEntry(fits ? entryOf('table', named) : undefined, cells.join(delimiter));
      }
    }
  });
}
