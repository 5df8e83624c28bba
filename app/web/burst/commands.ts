import type { BurstReply } from '../../lab/schemas.ts';
import { shellWord } from '../../tools/io/command-line.ts';
import { MOST_CONNECTIONS } from '../../tools/load/limits.ts';
import { apiUrl, type Query } from '../api.ts';
import { curlLab as lab } from '../browser-id.ts';

/** The same bursts from a terminal. They start cold each time. */
export function commandsFor(variants: string[], params: Query, bursts: BurstReply[]): Record<string, string> {
  const curl = variants.flatMap((variant) => [
    `curl -so /dev/null ${shellWord(apiUrl('reset-lab', { lab }))}`,
    `curl ${shellWord(apiUrl(`cache-${encodeURIComponent(variant)}`, { ...params, lab }))}`,
  ]);
  const [ran] = bursts;
  if (!ran || ran.concurrency > MOST_CONNECTIONS) return { curl: curl.join('\n') };
  const flags = `--variant ${bursts.map(({ variant }) => variant).join()} --connections ${ran.concurrency} --cost ${ran.cost_rounds}`;
  return { curl: curl.join('\n'), 'CLI, as separate requests': `npx --no stampede load ${flags}` };
}
