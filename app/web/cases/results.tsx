import type { ComponentChildren } from 'preact';
import type { Report } from '../../../shared/engine/report.ts';
import type { CaseDescription } from '../../tools/runs/case-description.ts';
import { BarCharts } from './bar-charts.tsx';
import { AllMetrics, Scoreboard } from './scoreboard.tsx';
import { Timelines } from './timelines.tsx';

interface ResultsProps {
  description: CaseDescription;
  report: Report;
  /** They stand between the verdict and the charts. */
  children?: ComponentChildren;
}

export function Results({ description, report, children }: ResultsProps) {
  return (
    <>
      <Scoreboard description={description} report={report} />
      {children}
      <BarCharts report={report} />
      <Timelines report={report} />
      <AllMetrics description={description} report={report} />
    </>
  );
}
