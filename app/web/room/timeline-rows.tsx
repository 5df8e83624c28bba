import { marksOf } from '../../../shared/engine/marks.ts';
import type { Report, VariantResult } from '../../../shared/engine/report.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import type { CaseActivity } from '../../lab/room/steps/step.ts';
import { perSecond } from '../cases/per-second.ts';

/** All that a slide needs of a report, which is little enough to store. */
export interface TimelineRowsProps {
  rows: { label: string; figure: string; isWell: boolean; errorsPerSecond: number[] }[];
  durationMs: number;
  moment: { label: string; atMs: number };
}

function figureOf({ metrics }: VariantResult, kind: CaseActivity['figure']) {
  if (kind === 'failed') return { figure: `${formatNumber(metrics.failed ?? 0)} failed`, isWell: metrics.failed === 0 };
  const ms = metrics.recovery_after_change_ms ?? metrics.recovery_ms;
  if (typeof ms !== 'number') return { figure: 'stays down', isWell: false };
  return { figure: `back in ${Math.round(ms / 1000)} s`, isWell: true };
}

export function timelineRowsOf({ labels, figure, moment }: CaseActivity, report: Report): TimelineRowsProps {
  const { variants, duration_ms, interval_ms } = report;
  const mark = variants.flatMap(({ timeline }) => marksOf(timeline)).find(({ label }) => label === moment.mark);
  const rows = Object.entries(labels).map(([name, label]) => {
    const result = variants.find(({ variant }) => variant === name) as VariantResult;
    // After the traffic has ended, errors end too, which would look like a recovery.
    const timeline = result.timeline.filter(({ t_ms }) => t_ms < duration_ms);
    return { label, ...figureOf(result, figure), errorsPerSecond: perSecond(timeline, 'unserved', interval_ms) };
  });
  return { rows, durationMs: duration_ms, moment: { label: moment.label, atMs: mark?.at ?? 0 } };
}

/** One row for each variant, all on the same axes. */
export function TimelineRows({ rows, durationMs, moment }: TimelineRowsProps) {
  const top = Math.max(1, ...rows.flatMap(({ errorsPerSecond }) => errorsPerSecond));
  const areaOf = (values: number[]) =>
    `M0 100${values.map((value, at) => `V${100 - (100 * value) / top}H${(100 * (at + 1)) / values.length}`).join('')}V100z`;
  const at = (100 * moment.atMs) / durationMs;
  return (
    <section class="timeline-rows">
      <h2>
        Errors each second, over {formatDuration(durationMs)}. The highest is {formatNumber(Math.round(top))}.
      </h2>
      {rows.map(({ label, figure, isWell, errorsPerSecond }) => (
        <div key={label} class={isWell ? 'row well' : 'row'}>
          <span>{label}</span>
          <div class="strip">
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
              <path class="moment" d={`M${at} 0V100`} />
              <path class="origin" d={areaOf(errorsPerSecond)} />
            </svg>
          </div>
          <b>{figure}</b>
        </div>
      ))}
      <div class="row events">
        <span />
        <p style={at > 55 ? { paddingRight: `${100 - at}%`, textAlign: 'right' } : { paddingLeft: `${at}%` }}>
          {at > 55 ? `${moment.label} ↑` : `↑ ${moment.label}`}
        </p>
      </div>
    </section>
  );
}
