import { z } from 'zod';
import { keysSetBy, valueText } from '../../../shared/model/scenario/change-text.ts';
import { readDocument } from '../../../shared/model/scenario/document.ts';
import type { ScenarioEvent } from '../../../shared/model/scenario/events.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { stagesIn } from '../../../shared/model/stages/index.ts';
import { replicas } from '../../../shared/model/stages/replicas/stage.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { formatNumber } from '../../../shared/stats/format.ts';

const box = z.object({
  title: z.string(),
  facts: z.array(z.string()),
  events: z.array(z.string()),
  parts: z.array(z.string()).describe("The stages that it stands for, as a report's `bottleneck` names them."),
});

export const diagram = z.object({
  variant: z.string(),
  stages: z.array(z.array(box)).describe('In the order in which a request meets them.'),
});

export type Diagram = z.output<typeof diagram>;

/** One variant of a scenario as boxes, each with its main settings and the events that hit it. */
export function diagramOf(written: object, variant: string): Diagram {
  const scenario = readDocument(written).variants.get(variant) as Scenario;
  const stages = stagesIn(scenario);
  const inReplicas = stages.toReversed().flatMap((stage) => stage.facts?.(scenario) ?? []);
  const unboxed = stages.slice(stages.indexOf(replicas)).filter((stage) => !stage.boxes);
  const groups = stages.flatMap((stage) => stage.boxes?.(scenario) ?? []).map(({ keys }) => keys);
  const columns = stages.map((stage) =>
    (stage.boxes?.(scenario) ?? []).map(({ title, keys, facts }) => ({
      title,
      facts: [...facts, ...(stage === replicas ? inReplicas : [])].flatMap((fact) => fact || []),
      parts: [stage, ...(stage === replicas ? unboxed : [])].map(({ name }) => name),
      events: scenario.events.flatMap((event) =>
        event.target === stage.name ? eventFact(event) : changeFacts(event, keys, groups),
      ),
    })),
  );
  return { variant, stages: columns.filter((boxes) => boxes.length > 0) };
}

function eventFact({ do: kind, share = 1, at, for: lastsMs }: ScenarioEvent): string {
  const part = share < 1 ? ` of ${formatNumber(100 * share)}%` : '';
  return `${kind}${part} at ${formatDuration(at)}${lastsMs ? `, for ${formatDuration(lastsMs)}` : ''}`;
}

/** A key that changes is shown in the innermost group that has a box. */
function changeFacts({ at, set }: ScenarioEvent, own: string, groups: string[]): string[] {
  return (set ? keysSetBy(set) : []).flatMap(([key, value]) => {
    if (groups.findLast((group) => `${key}.`.startsWith(`${group}.`)) !== own) return [];
    return `from ${formatDuration(at)}, ${key.slice(own.length + 1) || 'requests'}: ${valueText(value)}`;
  });
}
