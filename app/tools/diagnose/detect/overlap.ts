import { type AccessLog, type Row, runsOf } from '../log/access-log.ts';

/** The most of these requests, in order of time, that were certainly at the origin at once. */
export function provenOverlap(log: AccessLog, rows: Uint32Array): number {
  // A time that is cut to the second may be up to a second early, so only the rest of each request is certain.
  const doubtMs = log.resolutionMs - 1;
  const certain = rows.filter((row) => log.duration(row) > doubtMs);
  const starts = Float64Array.from(certain, (row) => log.time(row) - log.duration(row) + doubtMs).sort();
  let ended = 0;
  let most = 0;
  for (const [begun, start] of starts.entries()) {
    while (ended < certain.length && log.time(certain[ended] as Row) <= start) ended++;
    most = Math.max(most, begun + 1 - ended);
  }

  // Requests with one time all lie within that doubt plus the longest of them, so their durations must stack up.
  for (const same of runsOf(rows, (first, row) => log.time(first) === log.time(row))) {
    const windowMs = same.reduce((ms, row) => Math.max(ms, log.duration(row)), 0) + log.resolutionMs;
    most = Math.max(most, Math.ceil(same.reduce((ms, row) => ms + log.duration(row), 0) / windowMs));
  }
  return most;
}
