import type { Diagram } from '../../tools/briefing/diagram.ts';

export function SystemDiagram({ diagram: { variant, stages } }: { diagram: Diagram }) {
  return (
    <section>
      <h2>
        The system <small>variant {variant}</small>
      </h2>
      <ol class="diagram">
        {stages.map((boxes, stage) => (
          <li key={stage}>
            {boxes.map(({ title, facts, events }) => (
              <div key={title} class="panel">
                <b>{title}</b>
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
    </section>
  );
}
