import type { Case } from '../../../shared/engine/case.ts';
import type { Plan } from '../../../shared/engine/plan.ts';
import { toYaml } from '../../../shared/model/scenario/write-scenario.ts';

/** A planned case as a scenario file, if it can be written as one. For a sweep, it uses the first value. */
export function caseScenario(declared: Case, plan: Plan): { content: object; source: string } | undefined {
  const content = declared.asScenario?.(plan.settings[0]?.params ?? {}, plan.variants);
  return content && { content, source: `# ${declared.question}\n${toYaml(content)}` };
}
