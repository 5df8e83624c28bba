import type { IncomingHttpHeaders } from 'node:http';
import type { Request, Response } from 'express';
import { sendJson } from './json.ts';

/**
 * Whether a browser may have sent this request for a page that is not ours. Another port of the same machine counts as
 * another site. A request from a client other than a browser, such as curl, never counts.
 */
export function mayBeCrossSite(headers: IncomingHttpHeaders): boolean {
  const site = headers['sec-fetch-site'];
  // "none" is an address that the user typed, unless the browser is only fetching it in advance.
  if (site) return site !== 'same-origin' && (site !== 'none' || 'sec-purpose' in headers);

  // Browsers send that header only over HTTPS and to localhost, so a phone in the room sends none.
  // The dashboard's own header will do: another site would need our consent to add it.
  if ('stampede-client' in headers) return false;
  const sender = headers.origin ?? headers.referer;
  if (sender) return !URL.canParse(sender) || new URL(sender).host !== headers.host?.toLowerCase();
  // A page can hide its address. PowerShell calls itself Mozilla too, but names no language.
  return Boolean(headers['user-agent']?.startsWith('Mozilla/') && headers['accept-language']);
}

/** A click on this page sends the request again, from our own origin. No other site may frame it. */
const CONFIRMATION = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>stampede-lab</title>
<h1>Send this request to the lab?</h1>
<p>Another website may have led you here, so the lab has not carried it out.
<p>Check the route in your browser's address bar. If it is what you want, <a href="">send the request</a>.
Otherwise <a href="/">open the dashboard</a>.
</html>
`;

const CONFIRMATION_HEADERS = {
  'Content-Security-Policy': "default-src 'none'; frame-ancestors 'none'",
  'Cache-Control': 'no-store',
};

export function refuseCrossSite(request: Request, response: Response): void {
  if (request.method === 'GET' && request.accepts(['json', 'html']) === 'html') {
    response.status(403).set(CONFIRMATION_HEADERS).type('html').send(CONFIRMATION);
    return;
  }
  sendJson(response, 403, {
    error: "A page from another website may not use this lab. Use the lab's own dashboard, or a client such as curl.",
  });
}
