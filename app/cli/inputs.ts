import type { Command } from 'commander';
import type { Case } from '../../shared/engine/case.ts';
import type { Inputs } from '../../shared/engine/givens.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { readTrace } from '../tools/trace/read-trace.ts';
import { redisOption } from './options.ts';

/** Flags for what only the command line may name. The function that it returns reads what they point to. */
export function addInputFlags(command: Command, { inputs = [] }: Case): () => Promise<Inputs> {
  if (inputs.includes('redis')) {
    command.addOption(redisOption('With --store redis, use this Redis. Default: start one from the PATH.'));
  }
  if (inputs.includes('trace')) {
    command
      .option('--trace <file>', 'Replay recorded requests: one key a line, or columns with --column.')
      .option(
        '--column <name>',
        "The trace's column that holds the key: its heading, or its number from 1. 0 is the whole line.",
      );
  }
  return async () => {
    const { redis, trace, column } = command.opts<Record<string, string | undefined>>();
    if (column !== undefined && trace === undefined) throw new InputError('column', 'needs --trace.');
    return { redisUrl: redis, trace: trace === undefined ? undefined : await readTrace(trace, column) };
  };
}
