import { and, plural } from '../../../shared/stats/format.ts';
import type { ReadLog } from './log/read-log.ts';
import { countOf } from './log/rows.ts';

const UNIT_NAMES = { s: 'seconds', ms: 'milliseconds', us: 'microseconds', ns: 'nanoseconds' };

/** How the log was read, and what had to be assumed. None of these quotes a line of it. */
export function notesOf({
  log,
  dialect,
  stamp,
  ignored,
  unfinished,
  isGzipCut,
  queryless,
  unitless,
}: ReadLog): string[] {
  const unlogged = log.has.cache ? countOf(log.byTime, log.isUnlogged) : 0;
  return [
    `The log was read in the ${dialect.name} format${log.has.duration ? `, with each timestamp as the ${stamp} of its request` : ''}.`,
    isGzipCut && 'The gzip data ends too early. Everything up to that point was read.',
    ignored > 0 &&
      `${plural(ignored, 'line')} ${ignored === 1 ? 'was' : 'were'} left out for not being a client's request, or for repeating one.`,
    unfinished > 0 &&
      `${plural(unfinished, 'request')} arrived but never completed, and ${unfinished === 1 ? 'counts' : 'count'} as failed.`,
    queryless.length > 0 && `The cache seems to ignore the query string for ${and.format(queryless.slice(0, 3))}.`,
    unitless?.unit &&
      `The request duration (${unitless.field}) has no unit, and was read as ${UNIT_NAMES[unitless.unit]}. If that is wrong, give --duration-unit.`,
    unlogged > 0 &&
      `${plural(unlogged, 'request')} had no cache status, and ${unlogged === 1 ? 'was' : 'were'} judged by duration alone. The chart "to the origin" leaves out such requests.`,
  ].filter((note) => typeof note === 'string');
}
