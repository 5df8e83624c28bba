import type { Command } from 'commander';
import type { Case } from '../../shared/engine/case.ts';
import { allParams, planRun } from '../../shared/engine/plan.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { caseScenario } from '../tools/scenarios/case-scenario.ts';
import { addInputFlags } from './inputs.ts';
import { nextCommand } from './next-command.ts';
import { addFlags } from './options.ts';
import { addRunFlags, type RunFlags, runAndPrint } from './run-plan.ts';
import { asTyped, printJson, table } from './terminal.ts';

export function declareCase(command: Command, declared: Case): void {
  const flags = addFlags(command, allParams(declared));
  const readInputs = addInputFlags(command, declared);
  addRunFlags(command)
    .summary(declared.title)
    .description(declared.question)
    .option('--print-scenario', 'Instead of running the case, print it as a scenario file that you can edit.')
    .addHelpText('after', () => helpTables(declared))
    .action(async ({ live, json, all, html, printScenario }: RunFlags & { printScenario?: boolean }) => {
      const inputs = await readInputs();
      const typed = { ...(live && { clock: 'live' }), ...(inputs.trace && { workload: 'trace' }), ...flags() };
      const plan = planRun(declared, typed, inputs);
      const scenario = caseScenario(declared, plan);
      if (!printScenario)
        return runAndPrint(
          { declared, plan, scenario },
          { json, all, html, next: asTyped(nextCommand(declared, typed)) },
        );
      const refusal = (problem: string) => new InputError('print_scenario', problem);
      if (plan.swept)
        throw refusal('cannot be used with --sweep. Print the scenario first, and then use --sweep on the file.');
      if (html) throw refusal('does not run the case, so there is no report for --html. Leave one of them out.');
      if (!scenario)
        throw refusal(`does not work for ${declared.id}, because a scenario file cannot describe that case.`);
      if (json) printJson(scenario.content);
      else process.stdout.write(scenario.source);
    });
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
