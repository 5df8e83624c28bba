import type { Command } from 'commander';
import { z } from 'zod';
import { duration, integer, optionalText } from '../../shared/params/fields.ts';
import { parseNames, parseParams } from '../../shared/params/parse.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { and, formatNumber, plural } from '../../shared/stats/format.ts';
import { sum } from '../../shared/stats/numbers.ts';
import { type BurstVariantName, burstVariantNames } from '../lab/variants.ts';
import { serverOf } from '../tools/io/http-client.ts';
import { serversWithoutRedis } from '../tools/load/lab-client.ts';
import { MOST_CONNECTIONS } from '../tools/load/limits.ts';
import { type LoadPlan, type LoadResult, measure } from '../tools/load/measure.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { addFlags } from './options.ts';
import { withOwnLab } from './own-lab.ts';
import { printJson, table, withProgress } from './terminal.ts';

const loadParams = z.object({
  connections: integer(
    'How many connections to open to each server. All of them ask for the same key.',
    64,
    1,
    MOST_CONNECTIONS,
  ),
  cost: integer('How many milliseconds one computation takes at the origin.', 250, 1, 10_000),
  variant: optionalText(
    'The variants to compare, separated by commas. By default they are naive and singleflight.',
    200,
  ),
  duration: duration(
    'Keep sending for this long, up to ten requests a second on each connection. With 0s, each connection sends one request.',
    '0s',
    '0s',
    '10m',
  ),
});

const ROWS = [
  'requests',
  'errors',
  'p50_ms',
  'p99_ms',
  'max_ms',
  'origin_computations',
  'stampede_depth',
  'coalesced_waiters',
] as const;

export function declareLoad(command: Command): void {
  const flags = addFlags(command, loadParams);
  command
    .description('Send separate HTTP requests at a cold key under each variant, and compare the results.')
    .option(
      '--url <url>',
      'The URL of a running lab. Repeat the flag for several servers. By default, a lab is started for this run.',
      (url, urls: string[] = []) => [...urls, url],
    )
    .option('--json', 'Print JSON.')
    .action(async ({ url, json }: { url?: string[]; json?: boolean }) => {
      exitOnInterrupt();
      const { variant, ...params } = parseParams(loadParams, flags());
      // A server that is named twice would have its figures added twice.
      const urls = url && [...new Set(url.map(serverOf))];
      const wanted = variantsOf(variant, (urls?.length ?? 1) > 1);
      const compareAt = async (targets: string[]) => {
        const plan = { ...params, urls: targets };
        const variants = await compare(plan, wanted);
        const { connections, cost } = plan;
        if (json) printJson({ servers: targets.length, connections, cost, duration_ms: plan.duration, variants });
        else console.log(render(plan, variants));
      };
      await (urls ? compareAt(urls) : withOwnLab((own) => compareAt([own])));
    });
}

function variantsOf(typed: string | undefined, isFleet: boolean): BurstVariantName[] {
  if (typed === undefined) return isFleet ? ['naive', 'singleflight', 'distributed-lock'] : ['naive', 'singleflight'];
  return parseNames('variant', typed, burstVariantNames);
}

async function compare(plan: LoadPlan, variants: BurstVariantName[]): Promise<LoadResult[]> {
  if (plan.urls.length > 1 && variants.includes('distributed-lock')) {
    for (const server of await serversWithoutRedis(plan.urls)) {
      console.error(
        `warning: ${server} has no working Redis, so its distributed lock does not coordinate with the other servers. Start it with --redis.`,
      );
    }
  }
  return withProgress(async (show) => {
    const results = [];
    for (const variant of variants) {
      let answered = 0;
      show(variant);
      const onReply = () => show(`${variant}: ${++answered} answered`);
      results.push(await measure(plan, variant, onReply));
    }
    return results;
  });
}

function render(plan: LoadPlan, results: LoadResult[]): string {
  const each = plan.urls.length > 1 ? ` to each of ${plan.urls.length} servers` : '';
  const length = plan.duration > 0 ? `requests for ${formatDuration(plan.duration)}` : 'one request each';
  const errors = sum(results.map((result) => result.errors));
  const computations = results.map((result) => `${formatNumber(result.origin_computations)} with ${result.variant}`);
  return [
    `${plural(plan.connections, 'connection')}${each} sent ${length}, for one uncached key that takes ${plan.cost} ms to compute.`,
    table(
      ['', ...results.map((result) => result.variant)],
      ROWS.map((row) => [row, ...results.map((result) => formatNumber(result[row]))]),
    ),
    `The number of computations at the origin was ${and.format(computations)}.${each && ' The stampede depth is the highest of any one server.'}`,
    ...(errors > 0
      ? [
          `${plural(errors, 'request')} failed. If a server restarted, its earlier computations are missing from these figures.`,
        ]
      : []),
  ].join('\n\n');
}
