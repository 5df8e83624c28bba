import { distance } from 'fastest-levenshtein';

/** A one-line command with a text block below it. The groups are all that precedes the quote, the command and the quote. */
export const QUOTED_OUTPUT = /(```sh\n(.+)\n```\n\n```text\n)([^`]+)(?=```)/g;

const squeezed = (lines) => lines.join(' ').replace(/\s+/g, ' ');

/** The lines of `output` that are most like `passage`. Unless the passage is cut short, they end with their paragraph. */
function closestLines(passage, output, isCutShort) {
  const distances = output.map((line, at) =>
    line ? distance(squeezed(output.slice(at, at + passage.length)), squeezed(passage)) : Infinity,
  );
  const from = distances.indexOf(Math.min(...distances));
  const to = from + passage.length;
  return output.slice(from, isCutShort ? to : output.indexOf('', to - 1));
}

/** Brings a quote up to date. A line with only "…" stands for output that is left out, and keeps its place. */
export function requote(quoted, output) {
  const lines = `${output}\n`.split('\n').map((line) => line.trimEnd());
  const passages = quoted.split(/^…\n/m).map((text) => text.split('\n').slice(0, -1));
  return passages
    .map((passage, at) => closestLines(passage, lines, at < passages.length - 1 || passage.length === 0))
    .map((passage) => passage.map((line) => `${line}\n`).join(''))
    .join('…\n');
}
