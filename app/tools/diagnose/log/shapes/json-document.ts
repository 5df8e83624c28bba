import { JSONParser } from '@streamparser/json';
import { quote } from '../../../../../shared/params/input-error.ts';
import { CannotRunError } from '../../../../../shared/system/cannot-run.ts';
import { entryOf, type OnEntry } from './entry.ts';
import { readLine } from './lines.ts';
import type { IsHeader } from './table.ts';

/** Far more than any entry. The parser keeps an entry in memory until it ends. */
const MAX_PENDING_LENGTH = 16 * 2 ** 20;

/** Where the entries are, as a JSONPath. Undefined unless the text begins as JSON that is not one object a line. */
export function pathOfEntries(head: string, isHeader: IsHeader): string | undefined {
  if (/^\s*\[\s*[{\]]/.test(head)) return '$.*';
  // A request's own entry may begin with a list too.
  if (isHeader([...(readLine(head.split('\n', 1)[0]?.trim() ?? '')?.fields.keys() ?? [])])) return undefined;
  const list = /^\s*\{\s*"(records|events|data|results|logs|entries|items|value)"\s*:\s*\[/.exec(head)?.[1];
  if (list) return `$.${list}.*`;
  return /^\s*\{\s*[\r\n]/.test(head) ? '$' : undefined;
}

/** Reads one JSON document, or several in a row. What comes before an end that was cut off is kept. */
export async function readJsonDocument(text: AsyncIterable<string>, path: string, onEntry: OnEntry): Promise<void> {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: '' });
  let [entries, pendingLength] = [0, 0];
  const refuse = (problem: string) => {
    throw new CannotRunError(`The log is not valid JSON after entry ${entries}: ${problem}. Export it again.`);
  };
  const values: unknown[] = [];
  parser.onValue = ({ value }) => values.push(value);
  for await (const chunk of text) {
    pendingLength += chunk.length;
    try {
      parser.write(chunk.replaceAll('\uFEFF', ''));
    } catch (error) {
      entries += values.length;
      refuse(quote((error as Error).message));
    }
    for (const value of values.splice(0)) {
      [entries, pendingLength] = [entries + 1, 0];
      onEntry(entryOf('json', Object.entries(value ?? {})), JSON.stringify(value));
    }
    if (pendingLength > MAX_PENDING_LENGTH) refuse(`the next is over ${MAX_PENDING_LENGTH / 2 ** 20} MB long`);
  }
  try {
    parser.end();
  } catch {
    onEntry(undefined, 'The JSON ends too early.');
  }
}
