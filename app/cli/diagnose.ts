import type { Command } from 'commander';
import { z } from 'zod';
import { choice, integer, optionalText } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { parseParams } from '../../shared/params/parse.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { formatNumber, plural } from '../../shared/stats/format.ts';
import { CannotRunError } from '../../shared/system/cannot-run.ts';
import type { Naming } from '../tools/diagnose/log/record.ts';
import { diagnoseRedis } from '../tools/diagnose/redis/diagnose-redis.ts';
import { diagnoseFile, type LogFlags } from './diagnose-log.ts';
import { exitOnInterrupt } from './interrupt.ts';
import { refuseScenarioFile } from './not-a-scenario.ts';
import { addFlags, setOption } from './options.ts';
import { htmlOption, outputOption } from './output-file.ts';
import { printOutcome } from './print-outcome.ts';
import { asLines } from './render-diagnosis.ts';
import { sparklines } from './sparkline.ts';
import { withProgress } from './terminal.ts';

const field = (what: string) =>
  optionalText(
    `The name of the log field that holds ${what}, if it is not recognised. In JSON, it may be at any depth.`,
    200,
  );

const diagnoseParams = z.object({
  time_field: field('the time'),
  path_field: field('the path, or the cache key'),
  status_field: field('the HTTP status'),
  cache_field: field('the cache status'),
  duration_field: field('the duration of the request'),
  node_field: field('the server or location that answered'),
  duration_unit: choice('The unit of the request duration.', ['auto', 's', 'ms', 'us', 'ns']),
  max_keys: integer('For Redis, the most keys to scan.', 100_000, 1, 2_000_000),
});
type Params = z.output<typeof diagnoseParams>;

export function declareDiagnose(command: Command): void {
  const flags = addFlags(command, diagnoseParams);
  command
    .description(
      'Find the cache failures in an access log. Given a Redis URL instead, look for risks such as keys that expire together, without changing anything.',
    )
    .argument('[source]', 'A log or an export of one, plain or gzip; - for standard input; or a redis:// URL.')
    .allowExcessArguments()
    .addOption(
      outputOption(
        'scenario',
        ['.yaml', '.yml'],
        'Also fit a scenario to the log, write it to this file, and compare its simulation with the log.',
      ),
    )
    .addOption(
      setOption(
        'With --scenario, fix a value that you know, as in origin.cores=8. The other values are fitted to match.',
      ),
    )
    .addOption(htmlOption())
    .option('--json', 'Print JSON.')
    .action(async (source: string | undefined, { json, html, scenario, set }: LogFlags) => {
      const outputs = { json, html, scenario, set };
      exitOnInterrupt();
      const params = parseParams(diagnoseParams, flags());
      if (source === undefined && process.stdin.isTTY)
        throw new CannotRunError('Name a log file or a redis:// URL, or pipe a log in.');
      if (command.args.length > 1)
        throw new CannotRunError(
          'Give only one log. To read several together, pipe them in: zcat -f access.log* | stampede diagnose -',
        );
      if (/^[\w.-]+:\d+$/.test(source ?? '')) throw new CannotRunError(`For a Redis, write redis://${source}.`);
      refuseScenarioFile(source ?? '', 'an access log or a redis:// URL');
      // Every URL counts as a Redis, so that a password in one is never echoed in a "no such file" error.
      const isRedis = source?.includes('://') === true;
      refuseWhatDoesNotApply({ ...flags(), ...outputs }, isRedis);
      if (!source || !isRedis) return diagnoseFile(source ?? '-', namingOf(params), flags(), outputs);
      await ofRedis(source, params, outputs.json);
    });
}

function refuseWhatDoesNotApply(given: Record<string, unknown>, isRedis: boolean): void {
  for (const name of Object.keys(given).filter((key) => given[key] !== undefined)) {
    if (name === 'max_keys' && !isRedis)
      throw new InputError(name, 'applies only to a Redis, and this is a log. Leave it out.');
    if (name !== 'max_keys' && name !== 'json' && isRedis)
      throw new InputError(name, 'needs a log, not a Redis. Leave it out.');
  }
  if (given.set && !given.scenario)
    throw new InputError(
      'set',
      'applies to the scenario that is fitted to the log. Add --scenario and the name of a file for it.',
    );
}

function namingOf({
  time_field,
  path_field,
  status_field,
  cache_field,
  duration_field,
  node_field,
  duration_unit,
}: Params): Naming {
  return {
    names: {
      time: time_field,
      path: path_field,
      status: status_field,
      cache: cache_field,
      duration: duration_field,
      node: node_field,
    },
    unit: duration_unit === 'auto' ? undefined : duration_unit,
  };
}

async function ofRedis(url: string, { max_keys }: Params, json: boolean | undefined): Promise<void> {
  const { surveyRedis } = await import('../tools/diagnose/redis/survey.ts');
  const survey = await withProgress((show) => surveyRedis(url, max_keys, (keys) => show(plural(keys, 'key'))));
  const outcome = diagnoseRedis(survey);
  const { records, keys_without_ttl, expiry_histogram: bins, worst_spike, memory, replication, notes } = outcome;
  const megabytes = (bytes: number) => `${formatNumber(bytes / 2 ** 20)} MB`;
  const expiries = () => [
    `Keys that expire in each ${formatDuration(bins[0]?.to_ms ?? 0)} from now: ${sparklines([bins.map((bin) => bin.count)], 40).lines[0]}`,
    `The busiest second for expiries is ${formatDuration(worst_spike.in_ms)} from now, with ${plural(worst_spike.keys, 'key')}.`,
  ];
  printOutcome(outcome, json, () =>
    asLines([
      `The scan of the Redis at ${survey.address} found ${plural(records, 'key')}, including ${formatNumber(keys_without_ttl)} without a TTL.`,
      ...(bins.length > 0 ? expiries() : []),
      memory
        ? `It uses ${megabytes(memory.used_bytes)} ${memory.max_bytes ? `of ${megabytes(memory.max_bytes)}` : 'with no memory limit'}, and its eviction policy is ${memory.policy}.`
        : 'Its memory use is not known.',
      replication
        ? `Its role is ${replication.role}, and it has ${plural(replication.replicas, 'replica')}.`
        : 'Its replication role is not known.',
      ...notes,
    ]),
  );
}
