import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { cases } from '../../cases/index.ts';
import { printable, quote, suggest } from '../../shared/params/input-error.ts';
import { CannotRunError } from '../../shared/system/cannot-run.ts';
import { fileOptions, planFile } from '../tools/scenario-file.ts';
import { addFlags } from './options.ts';
import { addRunFlags, type RunFlags, runAndPrint } from './run-plan.ts';

export function declareFile(command: Command): void {
  const flags = addFlags(command, fileOptions);
  addRunFlags(command)
    .summary('Your own system, described in a YAML or JSON file')
    .description('Run each variant of a scenario file under the same traffic. It exits 1 if one misses its `expect`.')
    .usage('[options]')
    .argument('[file]')
    .option(
      '--set <key=value>',
      'Change one key of the file, as in app.replicas=20. May be repeated.',
      (set, sets: string[] = []) => [...sets, set],
    )
    // So that a misspelt case is named as such, and not by the first of its flags.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (file: string | undefined, { live, json, all, set = [] }: RunFlags & { set?: string[] }) => {
      if (file === undefined) return command.parent?.help({ error: true });
      refuseStrays(command, file);
      const { declared, plan, notes } = await planFile(file, { ...(live && { clock: 'live' }), ...flags() }, set);
      for (const note of notes) console.error(printable(`note: ${note}`));
      await runAndPrint(declared, plan, { json, all });
    });
}

function refuseStrays({ args, options }: Command, file: string): void {
  if (/^\w[\w-]*$/.test(file) && !existsSync(file)) {
    throw new CannotRunError(
      `${quote(file)} is neither a case nor a file. ${suggest(
        file,
        cases.map(({ id }) => id),
      )}`,
    );
  }
  const flag = args.find((word) => word.startsWith('-'));
  if (flag) {
    const known = options.flatMap(({ long, hidden }) => (long && !hidden ? long : []));
    throw new CannotRunError(
      `${quote(flag)} is not a flag for a scenario file. ${suggest(flag, known)} To change a key, use --set.`,
    );
  }
  if (args.length > 1) throw new CannotRunError(`Give one scenario file, not also ${quote(args[1] as string)}.`);
}
