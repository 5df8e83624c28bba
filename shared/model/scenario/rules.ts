import { lastCacheOf } from '../stages/cache/config.ts';
import { checkCacheDefaults } from '../stages/cache/rules.ts';
import { STAGES, stagesIn } from '../stages/index.ts';
import { checkEvent, withTarget } from './events.ts';
import { ensure } from './scenario-error.ts';
import type { ParsedScenario, Scenario } from './schema.ts';

/**
 * Checks the rules that involve several keys. A setting that can never have an effect is an error, since its author
 * expects one. A setting that only a variant would use, such as a priority, is allowed, and a variant may remove a cache
 * that other keys still mention. `written` is the file, or the variant's own patch.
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
    ensure(
      isVariant || isPresent,
      ['events', index, 'target'],
      `is ${event.target}, but the scenario has no ${event.target}. Add one, or remove the event.`,
    );
  }
  checkCacheDefaults(written, scenario, { isVariant });
  return scenario;
}
