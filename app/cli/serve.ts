import { type Command, Option } from 'commander';
import { z } from 'zod';
import { choice, integer, text } from '../../shared/params/fields.ts';
import { parseParams } from '../../shared/params/parse.ts';
import { parseAllowedHosts } from '../http/allowed-hosts.ts';
import { createLogger } from '../http/logger.ts';
import { startServer } from '../http/server.ts';
import { labSettings } from '../lab/settings.ts';
import { addFlags, redisOption } from './options.ts';

const serveParams = z.object({
  host: text(
    'The address to listen on. You can also set HOST. Use 0.0.0.0 to let other machines connect, as in a workshop.',
    '127.0.0.1',
    253,
  ),
  port: integer('The port to listen on. You can also set PORT. With 0, any free port is used.', 8300, 0, 65_535),
  ...labSettings.shape,
  log_level: choice('How much to log.', ['info', 'debug', 'warn', 'error', 'silent']),
});

export function declareServe(command: Command): void {
  const flags = addFlags(command, serveParams);
  command.addOption(redisOption("Share each lab's cache with other servers through this Redis."));
  command.addOption(
    new Option(
      '--allow-host <name>',
      'Also answer to this host name, for example behind a proxy. You may repeat this flag.',
    )
      .env('ALLOW_HOST')
      .argParser((name, names: string[] = []) => [...names, name]),
  );
  command
    .description('Serve the lab over HTTP until Ctrl-C or SIGTERM.')
    .action(async ({ redis, allowHost = [] }: { redis?: string; allowHost?: string[] }) => {
      const { HOST = '', PORT = '' } = process.env;
      const { host, port, log_level, ...settings } = parseParams(serveParams, { host: HOST, port: PORT, ...flags() });
      const allowedHosts = parseAllowedHosts(allowHost);
      const log = await createLogger(log_level);
      const server = await startServer({ host, port, settings, log, redisUrl: redis, allowedHosts });

      let stopping = false;
      const stop = async () => {
        // Under `npm start` one Ctrl-C arrives twice: from the terminal, and passed on by npm.
        if (stopping) return;
        stopping = true;
        log.info('shutting down after the requests in progress have finished');
        await server.close();
        // Bursts whose clients have left still hold timers.
        process.exit(0);
      };
      process.on('SIGTERM', stop).on('SIGINT', stop).on('SIGHUP', stop);
      log.info({ url: server.url }, 'stampede-lab is listening');
    });
}
