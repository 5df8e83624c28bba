import { distance } from 'fastest-levenshtein';

/** A one-line command with a text block below it. The groups are all that precedes the quote, the command and the quote. */
export const QUOTED_OUTPUT = /(```sh\n(.+)\n```\n\n```text\n)([^`]+)(?=```)/g;

const OMISSION = '…\n';

/** The run of whole lines that is most like `excerpt`. */
function closestLines(excerpt, lines) {
  const maxLines = 2 * excerpt.split('\n').length;
  const runs = lines.flatMap((_, from) =>
    lines.slice(from, from + maxLines).map((_, last) => lines.slice(from, from + last + 1).join('')),
  );
  const distances = runs.map((run) => distance(run, excerpt));
  return runs[distances.indexOf(Math.min(...distances))];
}

/** Brings a quote up to date. A line with only "…" stands for output that is left out, and keeps its place. */
export function requote(quoted, output) {
  const lines = output.split('\n').map((line) => `${line.trimEnd()}\n`);
  return quoted
    .split(/^…\n/m)
    .map((excerpt) => excerpt && closestLines(excerpt, lines))
    .join(OMISSION);
}
