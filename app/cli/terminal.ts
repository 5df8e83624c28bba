import Table from 'cli-table3';
import { Help } from 'commander';
import picocolors from 'picocolors';
import yoctoSpinner from 'yocto-spinner';
import { printable } from '../../shared/params/input-error.ts';

/** picocolors alone would also colour a pipe whenever CI is set. */
export const colour = picocolors.createColors(Boolean(process.stdout.isTTY) && picocolors.isColorSupported);

const BORDER_PARTS = ['top', 'bottom', 'left', 'right', 'mid', 'middle'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((corner) => [side + corner, '']),
);

/** The first `leftColumns` are text and the rest are figures. */
export function table(head: string[], rows: string[][], leftColumns = 1): string {
  const grid = new Table({
    head: head.map(colour.bold),
    colAligns: head.map((_, column) => (column < leftColumns ? 'left' : 'right')),
    chars: { ...Object.fromEntries(BORDER_PARTS), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  grid.push(...rows);
  return grid.toString().replace(/ +$/gm, '');
}

export function printJson(value: unknown): void {
  // JSON leaves some control characters as they are, and a terminal would act on them.
  console.log(JSON.stringify(value, null, 2).replace(/[\u007F-\u009F]/g, printable));
}

type Write = (text: string) => void;

/** Shows the progress of `work` on stderr if that is a terminal, and erases it afterwards. What `work` prints stays. */
export async function withProgress<T>(work: (show: Write, print: Write) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work(() => {}, console.log);
  const spinner = yoctoSpinner({ handleSignals: false });
  try {
    return await work(
      (text) => {
        spinner.text = text;
        spinner.start();
      },
      (text) => {
        spinner.stop();
        console.log(text);
      },
    );
  } finally {
    spinner.stop();
  }
}

/** A pipe has no width, so its lines are never wrapped. */
export const width = process.stdout.columns || Infinity;

/** Stands in for a space while lines are broken. Commander would break at a real no-break space too. */
const UNBROKEN_SPACE = '\0';

/** Breaks prose between words to fit the terminal, less the columns that are `taken`. */
export function wrap(prose: string, indent = 0, taken = indent): string {
  const margin = ' '.repeat(indent);
  // A line must not end between a number and its unit, or between a chart's mark and its label.
  const joined = prose.replace(/(?<=\d) (?=(ms|s|min|h)\b)|(?<=[▲△]) /g, UNBROKEN_SPACE);
  const lines = new Help().boxWrap(joined, width - taken).replaceAll(UNBROKEN_SPACE, ' ');
  return margin + lines.replaceAll('\n', `\n${margin}`);
}

/** A command of ours, as this user would have to type it. With --no, npx never downloads a package of the same name. */
export const asTyped = (command: string) => (process.env.npm_command === 'exec' ? `npx --no ${command}` : command);
