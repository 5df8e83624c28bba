import { Command, CommanderError } from 'commander';
import { VERSION } from '../../shared/system/version.ts';

interface Subcommand {
  summary: string;
  load(): Promise<{ declare(command: Command): void }>;
}

// Only the command that is asked for is loaded, so that `--help` does not wait for Express and SQLite.
const subcommands: Record<string, Subcommand> = {
  serve: { summary: 'serve the lab over HTTP', load: () => import('./serve.ts') },
  list: { summary: 'list the cases', load: () => import('./list.ts') },
  run: { summary: 'run a case or your own scenario, and compare its variants', load: () => import('./run.ts') },
  advise: { summary: 'find how much a scenario can take, and what to fix first', load: () => import('./advise.ts') },
  load: { summary: 'compare the variants under real HTTP load', load: () => import('./load.ts') },
  probe: { summary: 'test your HTTP cache from outside', load: () => import('./probe.ts') },
  diagnose: { summary: 'find failures in an access log, or risks in a Redis', load: () => import('./diagnose.ts') },
  check: { summary: 'test your cache function against races, or a Case 13 server', load: () => import('./check.ts') },
};

const program = new Command('stampede')
  .description('Watch a cache fail, fix it, then check your own system.')
  .version(VERSION)
  .exitOverride();

// The reader of a pipe may leave early, as `head` does.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const wanted = process.argv[2] === 'help' ? process.argv[3] : process.argv[2];
  for (const [name, { summary, load }] of Object.entries(subcommands)) {
    const command = program.command(name).summary(summary);
    if (name === wanted) (await load()).declare(command);
  }
  await program.parseAsync();
} catch (error) {
  // 1 is kept for a finding, so whatever stops a command from running is 2.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof CommanderError)) (await import('./report-error.ts')).reportError(error);
}
