import type { Failure } from '../../tools/check-file/play.ts';
import { formatMoment } from '../../tools/check-file/timeline.ts';
import { LaneLegend, Lanes } from '../charts/lanes.tsx';

/** The smallest timeline that was found, drawn and in words. */
export function FailureView({ failure: { lanes, steps } }: { failure: Failure }) {
  const spans = lanes.flatMap((lane) => lane.spans);
  const start = Math.min(...spans.map(({ from }) => from));
  const end = Math.max(start + 10, ...spans.map(({ to }) => to));
  const drawn = lanes.map((lane) => ({
    ...lane,
    spans: lane.spans.map(({ state, from, to }) => ({ state, from: from - start, to: to - start })),
  }));
  return (
    <>
      {start > 0 && <small>The chart's 0 is at {formatMoment(start)}.</small>}
      <Lanes lanes={drawn} to={end - start} label="The callers on a time axis. The table below tells the same." />
      <LaneLegend states={[...new Set(spans.map(({ state }) => state))]} />
      <table class="steps">
        <tbody>
          {steps.map(({ at_ms, what }, at) => (
            <tr key={at}>
              <td>{formatMoment(at_ms)}</td>
              <td>{what}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
