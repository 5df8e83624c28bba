import type { ComponentChildren } from 'preact';
import type { Report } from '../../../shared/engine/report.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { BarCharts } from './bar-charts.tsx';
import type { Focus } from './metric-picker.tsx';
import { AllMetrics, Scoreboard } from './scoreboard.tsx';
import { Timelines } from './timelines.tsx';

interface ResultsProps {
  description: CaseDescription;
  report: Report;
  focus?: Focus;
  /** They stand between the verdict and the charts. */
  children?: ComponentChildren;
}

export function Results({ description, report, focus, children }: ResultsProps) {
  return (
    <>
      <Scoreboard description={description} report={report} focus={focus} />
      {children}
      <BarCharts report={report} />
      <Timelines report={report} references={description.references} />
      <AllMetrics description={description} report={report} />
    </>
  );
}
