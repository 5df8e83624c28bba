import { lastCacheOf } from '../stages/cache/config.ts';
import { checkCacheDefaults } from '../stages/cache/rules.ts';
import { STAGES, stagesIn } from '../stages/index.ts';
import { checkEvent, withTarget } from './events.ts';
import { demand } from './scenario-error.ts';
import type { ParsedScenario, Scenario } from './schema.ts';

/**
 * Checks what one key cannot tell alone. A setting that could never do anything is refused, since its author believes
 * that it does. One that only waits for a variant, such as a traffic's priority, is not. And a variant may take a cache
 * away, and leave what speaks of it. `written` is the file, or the variant's own patch.
 */
export function checkedScenario(
  parsed: ParsedScenario,
  written: object,
  { isVariant }: { isVariant: boolean },
): Scenario {
  const scenario: Scenario = { ...parsed, since: 0, phases: [] };
  scenario.phases.push(scenario);
  scenario.events = parsed.events.map((event) => withTarget(event, lastCacheOf(scenario)?.name));
  const stages = stagesIn(scenario);
  for (const stage of stages) stage.check?.(scenario);
  for (const [index, event] of scenario.events.entries()) {
    const targets = STAGES.filter(({ events }) => events?.[event.do]).map(({ name }) => name);
    checkEvent(event, ['events', index], scenario.duration, targets.reverse());
    const isPresent = !event.target || stages.some(({ name }) => name === event.target);
    demand(
      isVariant || isPresent,
      ['events', index, 'target'],
      `is ${event.target}, but the file has no ${event.target}.`,
    );
  }
  checkCacheDefaults(written, scenario, { isVariant });
  return scenario;
}
