import express, { type RequestHandler } from 'express';
import { formatNumber } from '../../shared/stats/format.ts';
import { sendJson } from './json.ts';

/** Reads the body as text whatever its content type, since curl sends a file as a form by default. */
export function textBody(maxBytes: number): RequestHandler {
  const read = express.text({ type: () => true, limit: maxBytes });
  return (request, response, next) =>
    read(request, response, (fault) => {
      request.body ??= '';
      if (!fault) return next();
      const error =
        fault.status === 413
          ? `The body is over ${formatNumber(maxBytes)} bytes, which is the limit. Send a shorter one.`
          : `The body cannot be read: ${fault.message}.`;
      sendJson(response, fault.status ?? 400, { error });
    });
}
