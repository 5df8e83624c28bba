import type { Command } from 'commander';
import type { Case } from '../../shared/engine/case.ts';
import { allParams, type Plan, planRun } from '../../shared/engine/plan.ts';
import { toYaml } from '../../shared/model/scenario/scenario-text.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { addInputFlags } from './inputs.ts';
import { nextCommand } from './next-command.ts';
import { addFlags } from './options.ts';
import { addRunFlags, type RunFlags, runAndPrint } from './run-plan.ts';
import { printJson, table } from './terminal.ts';

export function declareCase(command: Command, declared: Case): void {
  const flags = addFlags(command, allParams(declared));
  const readInputs = addInputFlags(command, declared);
  addRunFlags(command)
    .summary(declared.title)
    .description(declared.question)
    .option('--print-scenario', 'Run nothing, and print the case with these flags as a scenario file to start from.')
    .addHelpText('after', () => helpTables(declared))
    .action(async ({ live, json, all, printScenario }: RunFlags & { printScenario?: boolean }) => {
      const inputs = await readInputs();
      const typed = { ...(live && { clock: 'live' }), ...(inputs.trace && { workload: 'trace' }), ...flags() };
      const plan = planRun(declared, typed, inputs);
      if (!printScenario) await runAndPrint(declared, plan, { json, all, next: nextCommand(declared, typed) });
      else if (json) printJson(scenarioOf(declared, plan));
      else process.stdout.write(`# ${declared.question}\n${toYaml(scenarioOf(declared, plan))}`);
    });
}

function scenarioOf(declared: Case, { settings, swept, variants }: Plan): object {
  if (swept) throw new InputError('print_scenario', 'cannot be used with --sweep. Print one, and sweep the file.');
  const scenario = declared.asScenario?.(settings[0]?.params ?? {}, variants);
  if (scenario) return scenario;
  throw new InputError('print_scenario', `is not for ${declared.id}, which needs more than a scenario can describe.`);
}

function helpTables({ variants, presets, metrics }: Case): string {
  const summaries = (of: Record<string, { summary: string }>) =>
    Object.entries(of).map(([name, { summary }]) => [name, summary]);
  return Object.entries({
    Variants: summaries(variants),
    Presets: summaries(presets),
    Metrics: Object.entries(metrics),
  })
    .filter(([, rows]) => rows.length > 0)
    .map(
      ([heading, rows]) =>
        `\n${table(
          [`${heading}:`, ''],
          rows.map(([name, text]) => [`  ${name}`, `${text}`]),
          2,
        )}`,
    )
    .join('\n');
}
