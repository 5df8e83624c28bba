import { Command, CommanderError } from 'commander';
import { VERSION } from '../../shared/system/version.ts';

interface Subcommand {
  summary: string;
  load(): Promise<{ declare(command: Command): void }>;
}

// Only the command that is asked for is loaded, so that `--help` does not wait for Express and SQLite.
const groups: Record<string, Record<string, Subcommand>> = {
  'See the failure:': {
    serve: { summary: 'start the dashboard and the HTTP API', load: () => import('./serve.ts') },
    list: { summary: 'list the cases: experiments on the classic failures', load: () => import('./list.ts') },
    run: { summary: 'run a case, or a scenario file of your own', load: () => import('./run.ts') },
    load: { summary: 'cause a stampede with real HTTP requests', load: () => import('./load.ts') },
  },
  'Fix it yourself:': {
    check: { summary: 'test your cache function, or your Case 13 server', load: () => import('./check.ts') },
  },
  'Check your own system:': {
    diagnose: { summary: 'find failures in an access log, or risks in a Redis', load: () => import('./diagnose.ts') },
    probe: { summary: 'send bursts at your cache, and count what gets through', load: () => import('./probe.ts') },
    advise: { summary: 'find how much a scenario can take, and what to fix first', load: () => import('./advise.ts') },
  },
};

const program = new Command('stampede')
  .description('See a cache fail, fix it yourself, then check your own system.')
  .version(VERSION)
  .helpCommand('help [command]', 'explain a command')
  .exitOverride();

// The reader of a pipe may leave early, as `head` does.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const wanted = process.argv[2] === 'help' ? process.argv[3] : process.argv[2];
  for (const [heading, subcommands] of Object.entries(groups)) {
    for (const [name, { summary, load }] of Object.entries(subcommands)) {
      const command = program.command(name).summary(summary).helpGroup(heading);
      if (name === wanted) (await load()).declare(command);
    }
  }
  await program.parseAsync();
} catch (error) {
  // 1 is kept for a finding, so whatever stops a command from running is 2.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof CommanderError)) (await import('./report-error.ts')).reportError(error);
}
