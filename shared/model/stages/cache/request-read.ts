import type { Read, Reader } from '../../../library/cache/reader.ts';
import type { Value } from '../flow.ts';
import type { Request } from '../request.ts';

/** A read that knows whose it is. */
export interface RequestRead extends Read<Value> {
  readonly request: Request;
}

export function withOnNever(read: Read<Value>, onNever: Request['onNever']): RequestRead {
  return { ...read, request: { ...(read as RequestRead).request, onNever } };
}

/** For a reader that holds on to its callers whatever becomes of the load, or whose callers have their answer already. */
export function withoutOnNever(next: Reader<Value>): Reader<Value> {
  return (read) => next((read as RequestRead).request.onNever ? withOnNever(read, undefined) : read);
}
