import type { Case } from '../../shared/engine/case.ts';
import type { Plan } from '../../shared/engine/plan.ts';
import type { Briefing } from '../tools/briefing/briefing.ts';
import { diagramOf } from '../tools/briefing/diagram.ts';
import { shellWord } from '../tools/io/command-line.ts';
import { describeCase } from '../tools/runs/case-description.ts';
import { mainVariantOf } from '../tools/scenarios/plan-scenario.ts';
import { writePage } from './output-file.ts';

export interface ReportSubject {
  declared: Case;
  plan: Plan;
  /** `content` is what runs, and `source` is the file as it was written, before any --set. */
  scenario?: { content: object; source: string };
}

export function writeHtml(path: string, { declared, plan, scenario }: ReportSubject, result: Briefing['result']): void {
  const briefing = {
    description: describeCase(declared),
    result,
    swept: plan.swept,
    scenario: scenario?.source,
    diagram: scenario && diagramOf(scenario.content, mainVariantOf(plan)),
    command: typedCommand(),
  };
  writePage(path, briefing);
}

/** The command that the user typed, without --redis, whose URL may hold a password, and --html, which changes no figure. */
function typedCommand(): string {
  const words = process.argv.slice(2).filter((word, at, all) => {
    return !/^--(html|redis)(=|$)/.test(word) && !/^--(html|redis)$/.test(all[at - 1] ?? '');
  });
  return ['npx', '--no', 'stampede', ...words].map(shellWord).join(' ');
}
