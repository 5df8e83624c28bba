/** Milliseconds since the trial began. */
type Time = number;

export interface Step {
  at_ms: Time;
  what: string;
}

/** A caller, or a load that is no caller's own, as a row of a chart. */
export interface Lane {
  name: string;
  spans: { state: 'waiting' | 'origin' | 'cached' | 'failed'; from: Time; to: Time }[];
}

/** The events that led to a failure, as text and as a chart. */
export interface FailureTimeline {
  steps: Step[];
  lanes: Lane[];
}

export function formatMoment(ms: Time): string {
  return ms < 10_000 ? `${ms} ms` : `${(ms / 1000).toFixed(3)} s`;
}

const STEPS_AT_EACH_END = 12;

/** A cache that polls takes thousands of steps, which nobody would read. */
export function abridged(steps: Step[]): Step[] {
  const middle = steps.slice(STEPS_AT_EACH_END, -STEPS_AT_EACH_END);
  const [first, second] = middle;
  if (!first || !second) return steps;
  const gap = { at_ms: first.at_ms, what: `… ${middle.length} more steps …` };
  return [...steps.slice(0, STEPS_AT_EACH_END), gap, ...steps.slice(-STEPS_AT_EACH_END)];
}

const LONG_LULL_MS = 2000;
const MOST_LANES = 24;

/** The lanes after the last long lull. On one axis with the minute before, a race of 3 ms would not show. */
export function lastScene(lanes: Lane[]): Lane[] {
  const startOf = ({ spans }: Lane) => spans[0]?.from ?? 0;
  let scene: Lane[] = [];
  let busyUntil = 0;
  for (const lane of lanes.toSorted((a, b) => startOf(a) - startOf(b))) {
    if (startOf(lane) - busyUntil > LONG_LULL_MS) scene = [];
    scene.push(lane);
    busyUntil = Math.max(busyUntil, ...lane.spans.map(({ to }) => to));
  }
  return scene.slice(0, MOST_LANES);
}
