import { checkOption, is } from '../options.ts';

/** What is already waiting for a resource. */
export interface Pressure {
  readonly queued: number;
  /** How long the work that is already admitted will take. */
  readonly backlogMs: number;
}

/** A unit of work that asks to be admitted. */
export interface Work {
  readonly costMs: number;
  readonly priority?: boolean;
  /** How many places it takes in a `boundedQueue`; 1 unless given. */
  readonly places?: number;
}

/** Decides before work is queued, so that a rejection is immediate and costs the resource nothing. */
export type Admission = (pressure: Pressure, work: Work) => boolean;

export function boundedQueue(limit: number): Admission {
  checkOption('boundedQueue', 'limit', limit, is.amount);
  return ({ queued }, { places = 1 }) => queued + places <= limit;
}

/** Refuses everything while the resource is `limitMs` or more behind. */
export function boundedBacklog(limitMs: number): Admission {
  checkOption('boundedBacklog', 'limitMs', limitMs, is.span);
  return ({ backlogMs }) => backlogMs < limitMs;
}

/** Keeps the queue's places from `reservedFrom` on for priority work. */
export function priorityFirst(limit: number, reservedFrom: number): Admission {
  checkOption('priorityFirst', 'limit', limit, is.amount);
  checkOption('priorityFirst', 'reservedFrom', reservedFrom, is.amount);
  return ({ queued }, { priority }) => queued < (priority ? limit : Math.min(limit, reservedFrom));
}

/** Sheds work of `heavyMs` or more first: refusing one such request makes room for several light ones. */
export function heaviestFirst(limit: number, reservedFrom: number, heavyMs: number): Admission {
  checkOption('heaviestFirst', 'limit', limit, is.amount);
  checkOption('heaviestFirst', 'reservedFrom', reservedFrom, is.amount);
  checkOption('heaviestFirst', 'heavyMs', heavyMs, is.span);
  return ({ queued }, { costMs }) => queued < (costMs < heavyMs ? limit : Math.min(limit, reservedFrom));
}

/** Refuses work that would finish after its caller has left. It needs no queue size, but it needs good costs. */
export function withinDeadline(timeoutMs: number): Admission {
  checkOption('withinDeadline', 'timeoutMs', timeoutMs, is.span);
  return ({ backlogMs }, { costMs }) => backlogMs + costMs <= timeoutMs;
}

/** The work was rejected before it was queued. The caller may try again later. */
export class OverloadedError extends Error {
  override name = 'OverloadedError';

  constructor(
    message: string,
    readonly retryAfterMs = 1000,
  ) {
    super(message);
  }
}

/** Makes a call only if `admission` lets its work in, given the resource's pressure at that moment. */
export function shed(admission: Admission, pressure: Pressure) {
  // One error serves every refusal: collecting a stack trace costs more than the rest of refusing.
  const refusal = new OverloadedError('The call was rejected, because too much work is already waiting');
  return <T>(work: Work, call: () => Promise<T>): Promise<T> =>
    admission(pressure, work) ? call() : Promise.reject(refusal);
}
