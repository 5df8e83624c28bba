import type { Request, Response } from 'express';
import type { Answers } from '../tools/advise/advice.ts';
import { JSON_LINES, sendLine } from './json.ts';

/** A client that accepts JSON lines gets these while it waits, and then the reply, or an error, as the last line. */
export interface Progress {
  progress: number;
  /** It is waiting for a thread, and nothing of it runs. */
  queued?: true;
  /** Of advice, those that are known so far. */
  answers?: Partial<Answers>;
}

/** Answers the function to tell of progress, which sends a line only when there is news. Undefined if nobody listens. */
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
