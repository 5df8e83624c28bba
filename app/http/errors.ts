import { z } from 'zod';
import { TimeoutError } from '../../shared/library/resilience/deadline.ts';
import { OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { StoreUnavailableError } from '../../shared/library/stores/errors.ts';
import { ScenarioTextError } from '../../shared/model/scenario/scenario-text.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { CannotRunError } from '../../shared/system/cannot-run.ts';
import { RoomError } from '../lab/room/room-error.ts';

export const errorReply = z.object({
  error: z.string(),
  parameter: z.string().optional().describe('The parameter that is wrong.'),
  line: z.int().optional().describe('The line of the scenario that is wrong.'),
  path: z.string().optional(),
  retry_after_ms: z.number().optional().describe('The same request may succeed after this long.'),
});

export type ErrorReply = z.output<typeof errorReply>;

export interface HttpFailure {
  status: number;
  body: ErrorReply;
}

const ROOM_STATUSES = { 'not the presenter': 403, 'no such room': 404, 'not now': 409 };

/** What a client is told about an error. Anything unforeseen stays in the log. */
export function toFailure(error: unknown): HttpFailure {
  if (error instanceof InputError) return { status: 400, body: { error: error.message, parameter: error.parameter } };
  if (error instanceof ScenarioTextError) return { status: 400, body: { error: error.message, line: error.line } };
  if (error instanceof URIError) return { status: 400, body: { error: 'The path has broken percent-encoding.' } };
  if (error instanceof RoomError) return { status: ROOM_STATUSES[error.reason], body: { error: error.message } };
  if (error instanceof OverloadedError)
    return { status: 503, body: { error: error.message, retry_after_ms: error.retryAfterMs } };
  if (error instanceof StoreUnavailableError || error instanceof TimeoutError)
    return { status: 503, body: { error: error.message, retry_after_ms: 1000 } };
  // Such as a case that needs redis-server, on a machine without it.
  if (error instanceof CannotRunError) return { status: 503, body: { error: error.message } };
  return { status: 500, body: { error: 'The server had an internal error. Its log has the details.' } };
}
