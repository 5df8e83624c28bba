import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { cases } from '../../cases/index.ts';
import { printable, quote, suggest } from '../../shared/params/input-error.ts';
import { CannotRunError } from '../../shared/system/cannot-run.ts';
import { planFile } from '../tools/scenarios/plan-file.ts';
import { fileOptions } from '../tools/scenarios/plan-scenario.ts';
import { addFlags, setOption } from './options.ts';
import { addRunFlags, type RunFlags, runAndPrint } from './run-plan.ts';

export function declareFile(command: Command): void {
  const flags = addFlags(command, fileOptions);
  addRunFlags(command)
    .summary('Your own system, described in a YAML or JSON file')
    .description(
      'Run each variant of a scenario file under the same traffic. The exit code is 1 if a variant misses a target under `expect`.',
    )
    .usage('[options]')
    .argument('[file]')
    .addOption(setOption())
    // So that the error for a misspelt case names the case, and not its first flag.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (file: string | undefined, { live, json, all, html, set = [] }: RunFlags & { set?: string[] }) => {
      if (file === undefined) return command.parent?.help({ error: true });
      refuseStrays(command, file);
      const { notes, ...subject } = await planFile(file, { ...(live && { clock: 'live' }), ...flags() }, set);
      for (const note of notes) console.error(printable(`note: ${note}`));
      await runAndPrint(subject, { json, all, html });
    });
}

function refuseStrays({ args, options }: Command, file: string): void {
  if (cases.some(({ id }) => id === file))
    throw new CannotRunError(`The name of the case must come before any flag: stampede run ${file} …`);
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
  if (args.length > 1) throw new CannotRunError(`Give only one scenario file. Remove ${quote(args[1] as string)}.`);
}
