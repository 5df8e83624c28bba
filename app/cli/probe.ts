import type { Command } from 'commander';
import { z } from 'zod';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { duration, integer, optionalInteger, optionalText, text } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { parseNames, parseParams, type RawParams } from '../../shared/params/parse.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { isLoopback } from '../../shared/system/loopback.ts';
import { parseHttpUrl } from '../tools/http-client.ts';
import { readCounter } from '../tools/probe/counter.ts';
import { PHASES } from '../tools/probe/phase.ts';
import { probe } from '../tools/probe/probe.ts';
import { COUNTER_PHASES, probeWithCounter } from '../tools/probe/probe-with-counter.ts';
import { sendVolley, statusList, type Volley } from '../tools/probe/volley.ts';
import type { Outcome } from '../tools/verdict.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { addFlags } from './options.ts';
import { printOutcome } from './print-outcome.ts';
import { table, withProgress } from './terminal.ts';

const probeParams = z.object({
  origin_port: optionalInteger('The port for the counting origin. Your cache must send its misses there.', 1, 65_535),
  origin_host: text('The address that the counting origin listens on.', '127.0.0.1', 253),
  metric: optionalText('With --counter: the Prometheus metric to read, as in loads_total{tier="db"}.', 500),
  ttl: duration(
    "The answers' max-age, which grows to fit the cost. If your cache has a TTL of its own, give that.",
    '2s',
    '1s',
    '1h',
  ),
  cost: integer('Milliseconds that the origin takes to answer.', 300, 10, 10_000),
  concurrency: integer('Callers in each burst.', 50, 2, 1000),
  phases: optionalText(
    `Bursts to send, with commas between (${PHASES.join(', ')}; with --counter, ${COUNTER_PHASES.join(', ')}). Default: all.`,
    200,
  ),
  wait: duration('How long the cache may take to notice that the origin is up.', '30s', '1s', '10m'),
});

type Params = z.output<typeof probeParams>;
type Probed = Outcome & { phases: Record<string, Volley> };

const FIGURES = ['origin_computations', 'stampede_depth', 'p50_wait_ms', 'max_wait_ms'];

export function declare(command: Command): void {
  const flags = addFlags(command, probeParams);
  command
    .description(
      'Send bursts at your cache, and count what gets through: as its origin, with --origin-port; ' +
        'or by a counter of its own, with --counter.',
    )
    .argument('<url>', 'The cache, below whose path fresh keys are made. With --counter, the very URL to ask for.')
    .option(
      '--counter <url>',
      'Where your service tells how many computations it has made: a bare number, or Prometheus text.',
    )
    .option('--allow-remote', 'Allow a URL that is not on this machine. Only for a system that is yours to load.')
    .option('--json', 'Print JSON.')
    .action(
      async (
        typed: string,
        { allowRemote, json, counter }: { allowRemote?: boolean; json?: boolean; counter?: string },
      ) => {
        exitOnInterrupt();
        const params = parseParams(probeParams, flags());
        const allowed = (address: string) => {
          const url = parseHttpUrl(address);
          if (allowRemote || isLoopback(url.hostname)) return url;
          throw new InputError(
            'allow_remote',
            `is needed to send requests to ${url.hostname}, which is not a loopback address.`,
          );
        };
        const outcome: Probed = await (counter === undefined
          ? asOrigin(allowed(typed), params, flags())
          : byCounter(allowed(typed), allowed(counter), params, flags()));
        printOutcome(outcome, json, () => phaseTable(outcome));
      },
    );
}

function asOrigin(url: URL, { origin_port, phases, metric, ...params }: Params, typed: RawParams) {
  if (origin_port === undefined) throw new InputError('origin_port', 'is required, unless you give --counter.');
  if (metric !== undefined) throw new InputError('metric', 'needs --counter.');
  if (isLoopback(url.hostname) && Number(url.port) === origin_port)
    throw new InputError(
      'origin_port',
      "is also the URL's port. The URL is your cache, and this port is for the origin behind it.",
    );
  // An answer's age counts from when it was asked for, so a slow one is stale on arrival.
  const ttl = 'ttl' in typed || params.cost < 1000 ? params.ttl : Math.ceil(params.cost / 1000) * 1000 + 2000;
  if (ttl % 1000 !== 0) throw new InputError('ttl', 'must be whole seconds, as max-age is.');
  if (ttl <= params.cost)
    throw new InputError('ttl', 'must be longer than --cost, or each answer would be stale on arrival.');
  const options = { ...params, origin_port, ttl, phases: parseNames('phases', phases, PHASES) };
  return withProgress((show) => probe(url, options, show));
}

function byCounter(url: URL, counter: URL, { phases, metric, ...params }: Params, typed: RawParams) {
  const misplaced = ['origin_port', 'origin_host', 'wait'].find((name) => name in typed);
  if (misplaced) throw new InputError(misplaced, 'has no use with --counter, which needs no origin of ours.');
  const options = { ...params, phases: parseNames('phases', phases, COUNTER_PHASES) };
  const service = {
    clock: liveClock,
    send: (callers: number) => sendVolley(url, callers, params.cost),
    count: () => readCounter(counter, metric),
  };
  return withProgress((show) => probeWithCounter(service, options, show));
}

function phaseTable({ phases }: Probed): string {
  const tried = Object.entries(phases);
  const figures = FIGURES.filter((figure) => tried.some(([, phase]) => figure in phase));
  const rows = tried.map(([name, phase]) => [
    name,
    statusList(phase),
    ...figures.map((figure) => formatNumber(Reflect.get(phase, figure))),
  ]);
  return rows.length > 0 ? table(['phase', 'answers', ...figures], rows, 2) : '';
}
