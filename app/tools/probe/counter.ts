import { InputError, quote } from '../../../shared/params/input-error.ts';
import { httpGet } from '../io/http-client.ts';
import { sumOfMetric } from './prometheus.ts';

const MOST_MEGABYTES = 32;

/** Reads a plain number, or with a metric such as loads_total{tier="db"}, the sum of the samples that match it. */
export async function readCounter(url: URL, metric: string | undefined): Promise<number> {
  const { status, body, isCut } = await httpGet(url, 10_000, { mostCharacters: MOST_MEGABYTES * 2 ** 20 });
  if (isCut) throw new InputError('counter', `answered with over ${MOST_MEGABYTES} MB, which is the limit.`);
  if (status !== 200) throw new InputError('counter', `answered with HTTP ${status}. Check that URL.`);
  if (metric === undefined) {
    if (/^\s*\d+(\.\d+)?\s*$/.test(body)) return Number(body);
    throw new InputError(
      'counter',
      `answered ${quote(body)}, which is not a plain number. For Prometheus text, give --metric.`,
    );
  }
  return sumOfMetric(body, metric);
}
