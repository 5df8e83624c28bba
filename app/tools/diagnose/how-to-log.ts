import type { Dialect, Loggable } from './log/dialects/dialect.ts';

const IN_ANY_LOG: Record<Loggable, string> = {
  cache: 'Log whether each request was a hit or a miss. If the log has that under an unusual name, give --cache-field.',
  waiters:
    "Log COALESCED, and not MISS, for a request that waited for another request's load. Or count the loads with stampede probe --counter.",
  expiry:
    "Look in the cache's own log for a restart or a flush at that time. If your cache can tell that an entry has expired, log that as EXPIRED instead of MISS.",
  duration:
    'Log how long each request took, with its unit in the name, as in duration_ms. If the log has that under an unusual name, give --duration-field.',
  node: 'Log which server or location answered each request, and name that field with --node-field.',
  query: 'Log the whole URL, with its ids and its query. If the log has that in another field, give --path-field.',
  status: 'Log the HTTP status. If the log has it under an unusual name, give --status-field.',
  absence: 'Look up a few of the keys that timed out, to see whether they exist.',
  earlier: 'Give a log that begins earlier and ends later, so that it shows whether the page is ever a hit.',
};

/** Instructions for making this kind of server log what the diagnosis lacks. */
export const howToLog = (dialect: Dialect, what: Loggable) => dialect.howToLog?.[what] ?? IN_ANY_LOG[what];
