import type { Request, Response } from 'express';
import type { Answers } from '../tools/advise/advice.ts';
import { JSON_LINES, sendLine } from './json.ts';

/** A client that accepts JSON lines gets these while it waits, and then the reply, or an error, as the last line. */
export interface Progress {
  progress: number;
  /** The request is waiting for a thread, and has nothing running. */
  queued?: true;
  /** For advice, the answers that are known so far. */
  answers?: Partial<Answers>;
}

/** Returns a function that sends a progress line when something has changed, or undefined if the client did not ask for lines. */
export function progressLines(request: Request, response: Response): ((progress: Progress) => void) | undefined {
  // The first test spares most requests the negotiation.
  if (!request.get('Accept')?.includes(JSON_LINES) || request.accepts(['json', JSON_LINES]) !== JSON_LINES)
    return undefined;
  let last: Progress | undefined;
  return ({ progress, queued, answers }) => {
    const next = { progress: Math.floor(progress * 100) / 100, queued, answers };
    if (next.progress !== last?.progress || queued !== last.queued || answers !== last.answers)
      sendLine(response, next);
    last = next;
  };
}
