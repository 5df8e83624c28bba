/** How big a run is, known before it starts. */
export interface RunSize {
  /** Requests arrive for this long. */
  duration: number;
  /** The run continues for this long after the last arrival. It is also the default timeout of a request. */
  timeout: number;
  /** The estimated number of requests, plus other steps that cost about as much to simulate. */
  requests: number;
  /** The parameter to lower when there are too many requests. */
  scaledBy: string;
  /** The timeline's interval, where the default would be too coarse. */
  interval?: number;
}

/** Ways to find out early that a scenario misses its `expect`. The figures of such a run are partial, and never shown. */
export interface Shortcuts {
  /** Plays only this part of the run, with caches that start warm for the rate at `from`. */
  excerpt?: { from: number; until: number };
  /** Ends the run once a miss is certain. With 'hopeless', the origin must also be overloaded at that moment. */
  endWhen?: 'missed' | 'hopeless';
}

/** What a run is given in addition to its parameters. */
export interface RunInputs extends Shortcuts {
  /** The user's own Redis. It never appears in a report. */
  redisUrl?: string;
  /** Recorded requests, with each key replaced by a number. */
  trace?: Int32Array;
}
