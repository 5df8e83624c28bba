import type { Report } from '../../../shared/engine/report.ts';
import type { Diagram } from '../../tools/briefing/diagram.ts';

/** With the result of a run, it shows the bottleneck. */
export function SystemDiagram({ diagram: { variant, stages }, report }: { diagram: Diagram; report?: Report }) {
  const { trouble, bottleneck = '' } = report?.variants.find((result) => result.variant === variant) ?? {};
  return (
    <section>
      <h2>
        The system <small>variant {variant}</small>
      </h2>
      <ol class="diagram">
        {stages.map((boxes, stage) => (
          <li key={stage}>
            {boxes.map(({ title, facts, events, parts }) => (
              <div key={title} class={parts.includes(bottleneck) ? 'panel ran-out' : 'panel'}>
                <b>{title}</b>
                {parts.includes(bottleneck) && <span class="error">This was the bottleneck</span>}
                {facts.map((fact) => (
                  <small key={fact}>{fact}</small>
                ))}
                {events.map((event, at) => (
                  <small key={at}>{event}</small>
                ))}
              </div>
            ))}
          </li>
        ))}
      </ol>
      {trouble && <p>Some requests did not succeed, because {trouble}.</p>}
    </section>
  );
}
