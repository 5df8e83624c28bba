import type { Command } from 'commander';
import { cases } from '../../cases/index.ts';
import { declareCase } from './run-case.ts';
import { declareFile } from './run-file.ts';

export function declareRun(command: Command): void {
  command
    .description('Run each variant of a case, or of your own scenario file, under the same traffic.')
    .usage('<case | FILE> [options]')
    .helpCommand(false);
  for (const declared of cases) declareCase(command.command(declared.id), declared);
  // An argument that names no case is a file.
  const ofFile = command.command('FILE', { isDefault: true });
  declareFile(ofFile);
  const overview = command.helpInformation.bind(command);
  command.helpInformation = (context) =>
    command.args[0]?.startsWith('-') === false ? ofFile.helpInformation(context) : overview(context);
}
