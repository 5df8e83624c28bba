import { variantYaml } from '../../../shared/model/scenario/scenario-text.ts';
import type { Advice } from '../../tools/advise/advice.ts';
import { adviceTable, basisOf, questionsAndAnswers } from '../../tools/advise/advice-text.ts';
import { Scrolls } from '../controls/scrolls.tsx';

export function Answers({ advice }: { advice: Advice }) {
  return (
    <section class="answers" role="status">
      {questionsAndAnswers(advice).map(([question, answer]) => (
        <div key={question} class="panel">
          <h2>{question}</h2>
          <p>{answer}</p>
        </div>
      ))}
    </section>
  );
}

/** In brief, it has each defence on its own, and no patches. */
export function Defences({ advice, isBrief }: { advice: Advice; isBrief?: boolean }) {
  const { head, rows } = adviceTable(advice);
  return (
    <section class={isBrief ? undefined : 'defences'}>
      <h2>
        Defences <small>the best first</small>
      </h2>
      <Scrolls label="Defences">
        <table class="numbers">
          <thead>
            <tr>
              {(isBrief ? head : [...head, 'its cost, and its patch for variants']).map((title) => (
                <th key={title}>{title || 'defence'}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, ...cells], at) => {
              const defence = advice.defences[at - 1];
              if (isBrief && name?.includes(' + ')) return null;
              return (
                <tr key={at}>
                  <th scope="row">{name}</th>
                  {cells.map((cell, column) => (
                    <td key={column}>{cell}</td>
                  ))}
                  {!isBrief && (
                    <td class="prose">
                      {defence?.cost}
                      {defence && <pre>{variantYaml(defence.variant, defence.patch)}</pre>}
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scrolls>
      <p class="muted">{basisOf(advice)}</p>
    </section>
  );
}
