import { type Parameters, parseList } from 'structured-headers';
import { type Meaning, ofTiers } from '../meaning.ts';

/** Real senders leave the key's URL without quotes, which no parser accepts. Nothing here needs it. */
const UNQUOTED_KEY = /;\s*key=(?!")\S*?(?=;\s*[a-z-]+(?:[=;,]|$)|, |$)/g;

function ofOneCache(parameters: Parameters): Meaning {
  if (parameters.get('hit') === true) return 'hit';
  if (parameters.get('collapsed') === true) return 'shared';
  if (!parameters.has('fwd')) return parameters.has('detail') ? 'local' : 'unknown';
  const reason = String(parameters.get('fwd'));
  if (['bypass', 'method', 'request'].includes(reason)) return 'bypassed';
  if (reason === 'stale') return 'expired';
  return ['uri-miss', 'vary-miss', 'miss', 'partial'].includes(reason) ? 'miss' : 'unknown';
}

/** The Cache-Status header of RFC 9211: one member for each cache on the way. */
export function cacheStatusResult(header: string): Meaning {
  try {
    return ofTiers(parseList(header.replace(UNQUOTED_KEY, '')).map(([, parameters]) => ofOneCache(parameters)));
  } catch {
    return 'unknown';
  }
}
