/** What a request can be waiting for, in the order in which it meets them. */
export const WAIT_PLACES = {
  edge: 'a fetch at the edge',
  worker: 'a worker',
  lock: "another caller's load",
  connection: 'a connection',
  cpu: "the origin's CPU",
} as const;

export type WaitPlace = keyof typeof WAIT_PLACES;

/** Receives each change in the number of requests that wait in one place. */
export type WaitGauge = (change: number) => void;

export const waitPlaces = Object.keys(WAIT_PLACES) as WaitPlace[];

type Waits = { waiting?: Partial<Record<WaitPlace, number>> }[];

/** The highest mean number of requests that waited in one place during any interval. */
export function peakWaiting(timeline: Waits, place: WaitPlace): number {
  return timeline.reduce((most, { waiting }) => Math.max(most, waiting?.[place] ?? 0), 0);
}

/** The places worth showing: those whose peak rounds to at least one request. */
export const placesWaitedIn = (timeline: Waits) => waitPlaces.filter((place) => peakWaiting(timeline, place) >= 0.5);
