import type { ComponentChildren } from 'preact';
import type { Report } from '../../../shared/engine/report.ts';
import type { Briefing } from '../../tools/briefing/briefing.ts';
import { Results } from '../cases/results.tsx';
import { AllMetrics, Notes } from '../cases/scoreboard.tsx';
import { Sweep } from '../cases/sweep.tsx';
import { Timelines } from '../cases/timelines.tsx';
import { AnswerList, Basis, DefenceSection, type OnApply } from './advice-view.tsx';
import { SafeRegionView } from './safe-region-view.tsx';
import { SystemDiagram } from './system-diagram.tsx';

interface FindingsProps {
  briefing: Briefing;
  onApply?: OnApply;
  /** They stand where the map goes. */
  children?: ComponentChildren;
}

/** A run, a sweep or advice. */
export function Findings({ briefing, onApply, children }: FindingsProps) {
  const { description, result, swept = '', diagram, region } = briefing;
  const pictures = (report?: Report) => (
    <>
      {diagram && <SystemDiagram diagram={diagram} report={report} />}
      {region && <SafeRegionView region={region} />}
      {children}
    </>
  );
  if (Array.isArray(result)) {
    return (
      <>
        <Sweep description={description} reports={result} sweep={swept} />
        {pictures()}
      </>
    );
  }
  if (!('defences' in result)) {
    return (
      <Results description={description} report={result}>
        {pictures(result)}
      </Results>
    );
  }
  return (
    <>
      <AnswerList answers={result.answers} />
      {pictures(result.report)}
      <DefenceSection advice={result} onApply={onApply} />
      <Basis advice={result} />
      <Timelines report={result.report} />
      <Notes report={result.report} />
      <AllMetrics description={description} report={result.report} />
    </>
  );
}
