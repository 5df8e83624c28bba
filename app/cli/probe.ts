import type { Command } from 'commander';
import { z } from 'zod';
import { duration, integer, requiredInteger, text } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { parseParams } from '../../shared/params/parse.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { isLoopback } from '../../shared/system/loopback.ts';
import { parseHttpUrl } from '../tools/http-client.ts';
import { statusList } from '../tools/probe/judge.ts';
import { probe } from '../tools/probe/probe.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { addFlags } from './options.ts';
import { printOutcome } from './print-outcome.ts';
import { table, withProgress } from './terminal.ts';

const probeParams = z.object({
  origin_port: requiredInteger('The port for the counting origin. Your cache must send its misses there.', 1, 65_535),
  origin_host: text('The address that the counting origin listens on.', '127.0.0.1', 253),
  ttl: duration("The answers' max-age. If your cache has a TTL of its own, give that.", '2s', '1s', '10m'),
  cost: integer('Milliseconds that the origin takes to answer.', 300, 10, 10_000),
  concurrency: integer('Callers in each of the five bursts.', 50, 2, 1000),
});

const FIGURES = ['origin_computations', 'stampede_depth', 'p50_wait_ms', 'max_wait_ms'] as const;

export function declare(command: Command): void {
  const flags = addFlags(command, probeParams);
  command
    .description('Stand behind your HTTP cache as its origin, send bursts at its front, and count what gets through.')
    .argument('<url>', 'The cache. Fresh keys are made below this path.')
    .option('--allow-remote', 'Allow a URL that is not on this machine. Only for a system that is yours to load.')
    .option('--json', 'Print JSON.')
    .action(async (typed: string, { allowRemote, json }: { allowRemote?: boolean; json?: boolean }) => {
      exitOnInterrupt();
      const options = parseParams(probeParams, flags());
      if (options.ttl % 1000 !== 0) throw new InputError('ttl', 'must be whole seconds, as max-age is.');
      const url = parseHttpUrl(typed);
      if (!allowRemote && !isLoopback(url.hostname)) {
        throw new InputError(
          'allow_remote',
          `is needed to send load to ${url.hostname}, which is not a loopback address.`,
        );
      }
      if (isLoopback(url.hostname) && Number(url.port) === options.origin_port) {
        throw new InputError(
          'origin_port',
          "is also the URL's port. The URL is your cache, and this port is for the origin behind it.",
        );
      }
      const outcome = await withProgress((show) => probe(url, options, show));
      const rows = Object.entries(outcome.phases).map(([name, phase]) => [
        name,
        statusList(phase),
        ...FIGURES.map((figure) => formatNumber(phase[figure])),
      ]);
      printOutcome(outcome, json, () => table(['phase', 'answers', ...FIGURES], rows, 2));
    });
}
