import { Command, CommanderError } from 'commander';
import { VERSION } from '../../shared/system/version.ts';

interface Subcommand {
  summary: string;
  /** Imports the function that adds the command's arguments, flags and action. */
  load(): Promise<(command: Command) => void>;
}

// Only the command that is asked for is loaded, so that `--help` does not wait for Express and SQLite.
const groups: Record<string, Record<string, Subcommand>> = {
  'See the failure:': {
    serve: {
      summary: 'start the dashboard and the HTTP API',
      load: async () => (await import('./serve.ts')).declareServe,
    },
    list: {
      summary: 'list the cases: experiments on the classic failures',
      load: async () => (await import('./list.ts')).declareList,
    },
    run: {
      summary: 'run a case, or a scenario file of your own',
      load: async () => (await import('./run.ts')).declareRun,
    },
    load: {
      summary: 'cause a stampede with real HTTP requests',
      load: async () => (await import('./load.ts')).declareLoad,
    },
  },
  'Fix it yourself:': {
    check: {
      summary: 'test your cache function, or your Case 13 server',
      load: async () => (await import('./check.ts')).declareCheck,
    },
  },
  'Check your own system:': {
    diagnose: {
      summary: 'find failures in an access log, or risks in a Redis',
      load: async () => (await import('./diagnose.ts')).declareDiagnose,
    },
    probe: {
      summary: 'send bursts at your cache, and count what gets through',
      load: async () => (await import('./probe.ts')).declareProbe,
    },
    advise: {
      summary: 'find how much a scenario can take, and what to fix first',
      load: async () => (await import('./advise.ts')).declareAdvise,
    },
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
      if (name === wanted) (await load())(command);
    }
  }
  await program.parseAsync();
} catch (error) {
  // Exit code 1 means a finding, so a command that could not run exits with 2.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof CommanderError)) (await import('./report-error.ts')).reportError(error);
}
