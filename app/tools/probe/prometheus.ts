import { InputError, quote, suggest } from '../../../shared/params/input-error.ts';
import { sum } from '../../../shared/stats/numbers.ts';

/** A sample in Prometheus's text format is one line: a name, its labels, a value, and perhaps a time. */
const SAMPLE = /^([a-zA-Z_:][\w:]*)(.*)/gm;
const LABELS_AND_VALUE = /^(?:\s*\{((?:[^"}]|"(?:[^"\\]|\\.)*")*)\})?\s+(\S+)/;
const LABEL = /\b(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"/g;
/** One of PromQL's label matchers, and the comma after it. A plain word needs no quotes here, which shells tend to remove. */
const MATCHER =
  /\s*(\w+)\s*(=~|!~|!=|=)\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s,"'=~!][^\s,"']*))\s*(?:,|$)/gy;
const MAX_LINE = 65_536;
const NAMES_TO_SUGGEST = 30;

type Labels = Map<string, string>;

const unescaped = (text: string) =>
  text.replace(/\\([\\"'n])/g, (_all, character) => (character === 'n' ? '\n' : character));

const labelsOf = (text = ''): Labels =>
  new Map(Array.from(text.matchAll(LABEL), ([, name = '', value = '']) => [name, unescaped(value)]));

/** As in PromQL, a pattern must match the whole value, and a label that is missing is empty. */
function matcherOf([, name = '', operator = '', double, single, bare]: RegExpExecArray): (labels: Labels) => boolean {
  const wanted = unescaped(double ?? single ?? bare ?? '');
  let matches = (value: string) => value === wanted;
  if (operator.endsWith('~')) {
    try {
      const pattern = new RegExp(`^(?:${wanted})$`, 's');
      matches = (value) => pattern.test(value);
    } catch {
      throw new InputError('metric', `has ${quote(wanted)}, which is not a regular expression in JavaScript's syntax.`);
    }
  }
  return (labels) => matches(labels.get(name) ?? '') !== operator.startsWith('!');
}

function selectorOf(metric: string) {
  const [, name, inside = ''] = /^([a-zA-Z_:][\w:]*)\s*(?:\{(.*)\})?$/s.exec(metric.trim()) ?? [];
  const matchers = [...inside.trim().matchAll(MATCHER)];
  if (!name || sum(matchers.map(([text]) => text.length)) < inside.trim().length)
    throw new InputError(
      'metric',
      `accepts a name, with or without matchers for its labels, as in loads_total{tier="db",table!~"tmp_.*"}, not ${quote(metric)}.`,
    );
  return { name, matchers: matchers.map(matcherOf) };
}

/** The sum of the samples that match a metric, such as loads_total{tier="db"}. */
export function sumOfMetric(text: string, metric: string): number {
  const { name: wanted, matchers } = selectorOf(metric);
  const values: number[] = [];
  const otherNames = new Set<string>();
  // A counter with labels has no sample until it first counts, but its name is declared.
  let isKnown = text.includes(`# TYPE ${wanted} `);

  for (const [line, name = '', rest = ''] of text.matchAll(SAMPLE)) {
    if (name !== wanted) {
      if (otherNames.size < NAMES_TO_SUGGEST) otherNames.add(name.slice(0, 100));
      continue;
    }
    const [, written, value] = LABELS_AND_VALUE.exec(rest.slice(0, MAX_LINE)) ?? [];
    if (!value)
      throw new InputError('counter', `answered with a line that is not a Prometheus sample: ${quote(line)}.`);
    isKnown = true;
    const labels = labelsOf(written);
    if (matchers.every((matches) => matches(labels))) values.push(Number(value));
  }

  if (!isKnown)
    throw new InputError('metric', `${quote(wanted)} is not at that URL. ${suggest(wanted, [...otherNames])}`);
  const total = sum(values);
  if (!Number.isFinite(total)) throw new InputError('metric', `${quote(metric)} does not have a finite value.`);
  return total;
}
