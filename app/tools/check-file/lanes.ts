import type { RecordedLoad } from './origin.ts';
import { type Lane, lastScene } from './timeline.ts';
import type { CheckTrial } from './trial.ts';

/** A row for each caller, with the load that it made, and one for each other load. */
export function lanesOf({ callers, origin, log }: CheckTrial): Lane[] {
  const now = log.now();
  const spanOf = ({ began, endedAt = now }: RecordedLoad) => ({
    state: 'origin' as const,
    from: began.at,
    to: endedAt,
  });

  const ofCallers = callers.map((caller): Lane => {
    const { name, asked, ended, source, error } = caller;
    const wasCached = (source?.endedAt ?? Infinity) <= asked.at;
    const to = ended?.at ?? now;
    return {
      name,
      spans: [
        { state: wasCached ? 'cached' : 'waiting', from: asked.at, to },
        ...origin.loads.filter((load) => load.cause.caller === caller).map(spanOf),
        ...(error ? [{ state: 'failed' as const, from: to, to }] : []),
      ],
    };
  });
  const others = origin.loads.filter((load) => !callers.some((caller) => load.cause.caller === caller));
  return lastScene([...ofCallers, ...others.map((load) => ({ name: 'load', spans: [spanOf(load)] }))]);
}
