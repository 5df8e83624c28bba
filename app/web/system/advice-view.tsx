import { variantYaml } from '../../../shared/model/scenario/write-scenario.ts';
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

export function AnswerList({ answers }: { answers: Partial<AnswerTexts> }) {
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
        {[
          ...settings,
          { where: 'In the scenario, below a line that says "variants:"', code: variantYaml(variant, patch).trimEnd() },
        ].map(({ where, code }) => (
          <div key={code}>
            <dt>{where}</dt>
            <dd>
              <pre>{code}</pre>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** Absent in a report, which has no editor. */
export type OnApply = (defence: AdvisedDefence) => void;

interface DefencesProps {
  advice: Advice;
  onApply?: OnApply;
}

function ApplyButton({ defence, onApply }: { defence: AdvisedDefence; onApply: OnApply }) {
  return (
    <button type="button" class="apply" aria-label={`Apply ${defence.label}`} onClick={() => onApply(defence)}>
      Apply
    </button>
  );
}

function DefenceTable({
  advice,
  defences,
  label,
  onApply,
}: DefencesProps & { defences: AdvisedDefence[]; label: string }) {
  const { head, rows } = adviceTable(advice, defences);
  const actionOf = (name: string) => {
    const defence = defences.find((each) => each.label === name);
    return defence && onApply && <ApplyButton defence={defence} onApply={onApply} />;
  };
  return <Table label={label} head={head.map((title) => title || 'defence')} rows={rows} besideName={actionOf} />;
}

/** The best few, with the rest folded away. */
export function DefenceSection({ advice, onApply }: DefencesProps) {
  const [best, listed] = [bestDefenceOf(advice), listedDefences(advice, false)];
  if (advice.defences.length === 0) return null;
  return (
    <section class="defences">
      <h2>
        Defences <small>the best first</small>
      </h2>
      {onApply && (
        <p>
          Apply adds a defence to your scenario as a new variant, and advises on that variant. You can then apply
          another on top of it. The rest are under Every defence.
        </p>
      )}
      <DefenceTable advice={advice} defences={listed} label="Defences" onApply={onApply} />
      <p>{unlistedDefences(advice, listed)}</p>
      {best && (
        <>
          <h2>How to build {best.label}</h2>
          <HowToBuild defence={best} />
        </>
      )}
      <details>
        <summary>Every defence, and how to build it</summary>
        <DefenceTable advice={advice} defences={listedDefences(advice, true)} label="Every defence" />
        {advice.defences.map((defence) => (
          <div key={defence.label}>
            <h3>
              {defence.label} {onApply && <ApplyButton defence={defence} onApply={onApply} />}
            </h3>
            {defence.cost && <p>In return, you must accept {defence.cost}.</p>}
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
