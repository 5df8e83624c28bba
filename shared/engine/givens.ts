// What a run is given beside its parameters.

/** How big a run is, known before it starts. */
export interface Size {
  /** Requests arrive for this long. */
  duration: number;
  /** The run goes on for this long afterwards, and no request waits longer unless its traffic says so. */
  timeout: number;
  /** About how many requests, or other steps that are as much work. */
  requests: number;
  /** The parameter to lower when there are too many requests. */
  scaledBy: string;
  /** The timeline's interval, where the usual one would hide the point. */
  interval?: number;
}

/** Ways to learn sooner that a scenario misses its `expect`. The figures of such a run are not to be shown. */
export interface Shortcuts {
  /** Play only the requests of this stretch, from caches that are warm for its first rate. */
  excerpt?: { from: number; until: number };
  /** End the run once a miss is certain; or only if the origin is then behind too, so that it is also hopeless. */
  endWhen?: 'missed' | 'hopeless';
}

export interface Inputs extends Shortcuts {
  /** The user's own Redis. It never appears in a report. */
  redisUrl?: string;
  /** Recorded requests, with each key replaced by a number. */
  trace?: Int32Array;
}
