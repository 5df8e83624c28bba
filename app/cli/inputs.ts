import type { Command } from 'commander';
import type { Case } from '../../shared/engine/case.ts';
import type { RunInputs } from '../../shared/engine/run-inputs.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { readTrace } from '../tools/trace/read-trace.ts';
import { redisOption } from './options.ts';

/** Adds the flags for inputs that only the command line may name, and returns a function that reads those inputs. */
export function addInputFlags(command: Command, { inputs = [] }: Case): () => Promise<RunInputs> {
  if (inputs.includes('redis')) {
    command.addOption(
      redisOption('With --store redis, use this Redis. By default, the lab starts its own redis-server.'),
    );
  }
  if (inputs.includes('trace')) {
    command
      .option(
        '--trace <file>',
        'Replay the requests in this file. It has one key on each line, or columns if you give --column.',
      )
      .option(
        '--column <name>',
        "The trace's column that holds the key: its heading, or its number counted from 1. With 0, the whole line is the key.",
      );
  }
  return async () => {
    const { redis, trace, column } = command.opts<Record<string, string | undefined>>();
    if (column !== undefined && trace === undefined) throw new InputError('column', 'needs --trace.');
    return { redisUrl: redis, trace: trace === undefined ? undefined : await readTrace(trace, column) };
  };
}
