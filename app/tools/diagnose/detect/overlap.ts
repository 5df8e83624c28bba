import type { AccessLog } from '../log/access-log.ts';

/** The most of these requests that were certainly at the origin at once. */
export function provenOverlap(log: AccessLog, rows: Uint32Array): number {
  // Where times are cut to the second, only the middle of a long request is certain.
  const certain = rows.filter((row) => log.duration(row) > 2 * log.doubtMs);
  const starts = Float64Array.from(certain, (row) => log.time(row) + log.doubtMs).sort();
  const ends = Float64Array.from(certain, (row) => log.end(row) - log.doubtMs).sort();
  let ended = 0;
  let most = 0;
  for (const [begun, start] of starts.entries()) {
    while ((ends[ended] ?? Infinity) <= start) ended++;
    most = Math.max(most, begun + 1 - ended);
  }

  // Requests with one stamp all lie within the doubt plus the longest of them, so their durations must stack up.
  const byStamp = new Map<number, { totalMs: number; longestMs: number }>();
  for (const row of rows) {
    const { totalMs = 0, longestMs = 0 } = byStamp.get(log.stamp(row)) ?? {};
    const stack = { totalMs: totalMs + log.duration(row), longestMs: Math.max(longestMs, log.duration(row)) };
    most = Math.max(most, Math.ceil(stack.totalMs / (stack.longestMs + log.resolutionMs)));
    // With exact times the first way has seen it all.
    if (log.doubtMs > 0) byStamp.set(log.stamp(row), stack);
  }
  return most;
}
