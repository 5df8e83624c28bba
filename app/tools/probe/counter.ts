import { InputError, quote, suggest } from '../../../shared/params/input-error.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { httpGet } from '../http-client.ts';

const MOST_MEGABYTES = 32;
/** A line of Prometheus's text format: a name, its labels, a value, and perhaps a time. */
const SAMPLE = /^([a-zA-Z_:][\w:]*)(?:\{((?:[^"}]|"(?:[^"\\]|\\.)*")*)\})?\s+(\S+)/gm;
const LABEL = /(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^,}\s]+))/g;

const labelsOf = (text = '') =>
  Array.from(text.matchAll(LABEL), ([, name, quoted, bare]) => `${name}=${quoted ?? bare}`);

/** A bare number; or with a metric, such as loads_total{tier="db"}, the sum of the samples that match it. */
export async function readCounter(url: URL, metric: string | undefined): Promise<number> {
  const { status, body, isCut } = await httpGet(url, 10_000, { mostCharacters: MOST_MEGABYTES * 2 ** 20 });
  if (isCut) throw new InputError('counter', `answered with over ${MOST_MEGABYTES} MB, which is the limit.`);
  if (status !== 200) throw new InputError('counter', `answered HTTP ${status}.`);
  if (metric === undefined) {
    if (/^\s*\d+(\.\d+)?\s*$/.test(body)) return Number(body);
    throw new InputError(
      'counter',
      `answered ${quote(body)}, and not a bare number. For Prometheus text, give --metric.`,
    );
  }

  const [wanted = '', wantedLabels] = metric.trim().split(/\{(.*)/s);
  const samples = Array.from(body.matchAll(SAMPLE), ([, name = '', labels, value]) => ({
    name,
    labels: labelsOf(labels),
    value: Number(value),
  }));
  const named = samples.filter(({ name }) => name === wanted);
  // A counter with labels has no sample until it first counts, but its name is declared.
  if (named.length === 0 && !body.includes(`# TYPE ${wanted} `)) {
    const names = [...new Set(samples.map(({ name }) => name))].slice(0, 30);
    throw new InputError('metric', `${quote(wanted)} is not at that URL. ${suggest(wanted, names)}`);
  }
  const matching = named.filter(({ labels }) => labelsOf(wantedLabels).every((label) => labels.includes(label)));
  const total = sum(matching.map(({ value }) => value));
  if (!Number.isFinite(total)) throw new InputError('metric', `${quote(metric)} is no finite number.`);
  return total;
}
