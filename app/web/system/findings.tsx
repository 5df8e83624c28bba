import type { ComponentChildren } from 'preact';
import type { Briefing } from '../../tools/briefing/briefing.ts';
import { Results } from '../cases/results.tsx';
import { AllMetrics, Notes } from '../cases/scoreboard.tsx';
import { Sweep } from '../cases/sweep.tsx';
import { Timelines } from '../cases/timelines.tsx';
import { Answers, Basis, Defences } from './advice-view.tsx';

type FindingsProps = Pick<Briefing, 'description' | 'result' | 'swept'> & {
  /** They follow the verdict. */
  children?: ComponentChildren;
};

/** A run, a sweep or advice. */
export function Findings({ description, result, swept = '', children }: FindingsProps) {
  if (Array.isArray(result)) {
    return (
      <>
        {result.map(({ params, verdict }, at) => (
          <p key={at}>
            <b>
              {swept} = {String(params[swept])}:
            </b>{' '}
            {verdict.sentence}
          </p>
        ))}
        <Sweep description={description} reports={result} sweep={swept} />
        {children}
        {result[0]?.assumptions && <p class="muted">At the first value: {result[0].assumptions.join(' ')}</p>}
      </>
    );
  }
  if (!('defences' in result)) {
    return (
      <Results description={description} report={result}>
        {children}
      </Results>
    );
  }
  return (
    <>
      <Answers answers={result.answers} />
      <Basis advice={result} />
      <Defences advice={result} />
      {children}
      <Timelines report={result.report} />
      <Notes report={result.report} />
      <AllMetrics description={description} report={result.report} />
    </>
  );
}
