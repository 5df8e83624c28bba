import { variantYaml } from '../../../shared/model/scenario/scenario-text.ts';
import type { Advice, AdvisedDefence, Answers as AnswerTexts } from '../../tools/advise/advice.ts';
import {
  adviceTable,
  basisOf,
  bestDefenceOf,
  listedDefences,
  questionsAndAnswers,
  unlistedDefences,
} from '../../tools/advise/advice-text.ts';
import { Table } from '../controls/table.tsx';

export function Answers({ answers }: { answers: Partial<AnswerTexts> }) {
  return (
    <section class="answers" role="status">
      {questionsAndAnswers(answers).map(([question, answer]) => (
        <div key={question} class="panel">
          <h2>{question}</h2>
          <p>{answer}</p>
        </div>
      ))}
    </section>
  );
}

function HowToBuild({ defence: { steps, settings, variant, patch } }: { defence: AdvisedDefence }) {
  return (
    <div class="how-to">
      {steps.map((step) => (
        <p key={step}>{step}</p>
      ))}
      <dl>
        {[...settings, { where: "Under the file's variants", code: variantYaml(variant, patch).trimEnd() }].map(
          ({ where, code }) => (
            <div key={code}>
              <dt>{where}</dt>
              <dd>
                <pre>{code}</pre>
              </dd>
            </div>
          ),
        )}
      </dl>
    </div>
  );
}

interface TableProps {
  advice: Advice;
  defences: AdvisedDefence[];
  label?: string;
}

export function DefenceTable({ advice, defences, label = 'Defences' }: TableProps) {
  const { head, rows } = adviceTable(advice, defences);
  return <Table label={label} head={head.map((title) => title || 'defence')} rows={rows} />;
}

/** The best few, with the rest folded away. */
export function Defences({ advice }: { advice: Advice }) {
  const [best, listed] = [bestDefenceOf(advice), listedDefences(advice, false)];
  if (advice.defences.length === 0) return null;
  return (
    <section class="defences">
      {best && (
        <>
          <h2>How to build {best.label}</h2>
          <HowToBuild defence={best} />
        </>
      )}
      <h2>
        Defences <small>the best first</small>
      </h2>
      <DefenceTable advice={advice} defences={listed} />
      <p>{unlistedDefences(advice, listed)}</p>
      <details>
        <summary>Every defence, and how to build it</summary>
        <DefenceTable advice={advice} defences={listedDefences(advice, true)} label="Every defence" />
        {advice.defences.map((defence) => (
          <div key={defence.label}>
            <h3>{defence.label}</h3>
            {defence.cost && <p>It costs {defence.cost}.</p>}
            <HowToBuild defence={defence} />
          </div>
        ))}
      </details>
    </section>
  );
}

export function Basis({ advice }: { advice: Advice }) {
  return (
    <p class="muted">
      This advice is for the variant {advice.variant}. {basisOf(advice).join(' ')}
    </p>
  );
}
