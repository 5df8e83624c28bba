import type { Read, Reader } from '../../../library/cache/reader.ts';
import type { SimulatedValue } from '../flow.ts';
import type { Request } from '../request.ts';

/** A cache read that carries the request that it belongs to. */
export interface RequestRead extends Read<SimulatedValue> {
  readonly request: Request;
}

export function withOnUnanswerable(read: Read<SimulatedValue>, onUnanswerable: Request['onUnanswerable']): RequestRead {
  return { ...read, request: { ...(read as RequestRead).request, onUnanswerable } };
}

/** Drops the callback, for a reader that keeps its callers in memory anyway, or has already answered them. */
export function withoutOnUnanswerable(next: Reader<SimulatedValue>): Reader<SimulatedValue> {
  return (read) => next((read as RequestRead).request.onUnanswerable ? withOnUnanswerable(read, undefined) : read);
}
