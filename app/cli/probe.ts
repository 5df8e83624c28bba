import type { Command } from 'commander';
import { z } from 'zod';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { duration, integer, optionalInteger, optionalText, text } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { parseNames, parseParams, type RawParams } from '../../shared/params/parse.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { isLoopback } from '../../shared/system/loopback.ts';
import type { Assessment } from '../tools/findings/assessment.ts';
import { parseHttpUrl } from '../tools/io/http-client.ts';
import { type BurstResult, sendBurst, statusList } from '../tools/probe/burst.ts';
import { readCounter } from '../tools/probe/counter.ts';
import { PHASES } from '../tools/probe/phase.ts';
import { probe } from '../tools/probe/probe.ts';
import { COUNTER_PHASES, probeWithCounter } from '../tools/probe/probe-with-counter.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { addFlags } from './options.ts';
import { printOutcome } from './print-outcome.ts';
import { table, withProgress } from './terminal.ts';

const probeParams = z.object({
  origin_port: optionalInteger(
    'The port on which the probe runs a stand-in origin that counts requests. Configure your cache to send its misses there.',
    1,
    65_535,
  ),
  origin_host: text('The address that the stand-in origin listens on.', '127.0.0.1', 253),
  metric: optionalText('With --counter, the Prometheus metric to read, as in loads_total{tier="db"}.', 500),
  ttl: duration(
    "The max-age of the stand-in origin's answers. The default is raised for a high --cost. If your cache has its own TTL, give that.",
    '2s',
    '1s',
    '1h',
  ),
  cost: integer('How many milliseconds the origin takes to answer.', 300, 10, 10_000),
  concurrency: integer('How many requests each burst has.', 50, 2, 1000),
  phases: optionalText(
    `The bursts to send, separated by commas (${PHASES.join(', ')}; with --counter, ${COUNTER_PHASES.join(', ')}). By default, all are sent.`,
    200,
  ),
  wait: duration('How long to wait for the cache to notice that the origin is up.', '30s', '1s', '10m'),
});

type Params = z.output<typeof probeParams>;
type Probed = Assessment & { phases: Record<string, BurstResult> };

const FIGURES = ['origin_computations', 'stampede_depth', 'p50_wait_ms', 'max_wait_ms'];

export function declareProbe(command: Command): void {
  const flags = addFlags(command, probeParams);
  command
    .description(
      'Send bursts of requests to your cache, and count how many reach the origin. With --origin-port, the probe ' +
        'acts as the origin and counts them itself. With --counter, it reads a counter that your service exposes.',
    )
    .argument(
      '<url>',
      'The URL of the cache. The probe adds a new key to its path for each burst. With --counter, exactly this URL is requested.',
    )
    .option(
      '--counter <url>',
      'The URL at which your service reports its number of computations, as a plain number or as Prometheus text.',
    )
    .option(
      '--allow-remote',
      'Allow a URL that is not on this machine. Use it only for a system that you are allowed to load-test.',
    )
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
  if (origin_port === undefined)
    throw new InputError(
      'origin_port',
      'is required to probe a proxy or CDN. To probe a service that has its own cache, give --counter instead.',
    );
  if (metric !== undefined) throw new InputError('metric', 'needs --counter.');
  if (isLoopback(url.hostname) && Number(url.port) === origin_port)
    throw new InputError(
      'origin_port',
      "must differ from the URL's port. The URL is your cache, and this port is for the origin behind it.",
    );
  // An answer's age counts from when it was asked for, so a slow one is stale on arrival.
  const ttl = 'ttl' in typed || params.cost < 1000 ? params.ttl : Math.ceil(params.cost / 1000) * 1000 + 2000;
  if (ttl % 1000 !== 0)
    throw new InputError('ttl', 'must be a whole number of seconds, because it is sent as max-age.');
  if (ttl <= params.cost)
    throw new InputError('ttl', 'must be longer than --cost, or each answer would be stale on arrival.');
  const options = { ...params, origin_port, ttl, phases: parseNames('phases', phases, PHASES) };
  return withProgress((show) => probe(url, options, show));
}

function byCounter(url: URL, counter: URL, { phases, metric, ...params }: Params, typed: RawParams) {
  const misplaced = ['origin_port', 'origin_host', 'wait'].find((name) => name in typed);
  if (misplaced)
    throw new InputError(misplaced, 'does not apply with --counter, where the probe runs no origin. Leave it out.');
  const options = { ...params, phases: parseNames('phases', phases, COUNTER_PHASES) };
  const service = {
    clock: liveClock,
    send: (callers: number) => sendBurst(url, callers, params.cost),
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
