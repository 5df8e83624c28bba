import { type Meaning, ofTiers } from '../meaning.ts';
import { cacheStatusResult } from './cache-status.ts';

// Each vendor's words for what its cache did, from its own documentation.

/** Undefined for a word that is not its own. */
export type Vocabulary = (text: string) => Meaning | undefined;

function words(lists: Partial<Record<Meaning, string>>): Vocabulary {
  const known = new Map(
    Object.entries(lists).flatMap(([meaning, list]) =>
      list.split(' ').map((word) => [word.toLowerCase(), meaning as Meaning]),
    ),
  );
  return (text) => known.get(text.toLowerCase());
}

/** $upstream_cache_status. STALE is logged after the origin has failed, and also when it was not asked at all. */
export const nginx = words({
  hit: 'HIT UPDATING',
  miss: 'MISS',
  expired: 'EXPIRED REVALIDATED',
  'expired if slow': 'STALE',
  bypassed: 'BYPASS',
});

/** %{Varnish:handling}x. A request that waited for another's fetch is logged as a hit. */
export const varnish = words({ hit: 'hit', miss: 'miss', bypassed: 'pass pipe hitmiss hitpass', local: 'synth' });

export const cloudflare = words({
  hit: 'hit updating',
  shared: 'stream_hit',
  miss: 'miss',
  expired: 'expired revalidated',
  'expired if slow': 'stale',
  bypassed: 'bypass dynamic ignored',
  local: 'unknown none',
});

/** Error covers any 4xx or 5xx, whether the origin gave it, timed out, or the edge had it cached. */
export const cloudFront = words({
  hit: 'Hit OriginShieldHit',
  miss: 'Miss',
  expired: 'RefreshHit',
  'miss if slow': 'Error',
  local:
    'Redirect LimitExceeded CapacityExceeded LambdaGeneratedResponse LambdaExecutionError FunctionGeneratedResponse',
});

export const frontDoor = words({
  hit: 'HIT REMOTE_HIT',
  miss: 'MISS PARTIAL_HIT',
  bypassed: 'CACHE_NOCONFIG CONFIG_NOCACHE PRIVATE_NOSTORE',
  local: 'N/A',
});

/** STALE is answered at once, and refreshed in the background. */
export const vercel = words({ hit: 'HIT STALE PRERENDER', miss: 'MISS', expired: 'REVALIDATED', bypassed: 'BYPASS' });

const createCache = words({ hit: 'hit stale', shared: 'coalesced', miss: 'miss', local: 'refused' });

/** In lower case, "stale" is createCache's word, and waiting for it is no sign of a load. */
export const application: Vocabulary = (text) => (text === 'stale' ? createCache(text) : undefined);

/** fastly_info.state: a state, and then suffixes such as -CLUSTER. */
export const fastly: Vocabulary = (text) => {
  const [state, ...suffixes] = text.split('-');
  if (
    !suffixes.every((suffix) => /^(CLUSTER|WAIT|REFRESH|STALE|SYNTH|ERROR|PASS|RECV|LOSTHDR|DISCONNECT)$/.test(suffix))
  )
    return undefined;
  if (state !== 'HIT') return FASTLY_STATES[state ?? ''];
  return FASTLY_HITS.find(([suffix]) => suffixes.includes(suffix))?.[1] ?? 'hit';
};
/** A hit may follow a 304 from the origin, or its failure. The first suffix that is there decides. */
const FASTLY_HITS: [string, Meaning][] = [
  ['WAIT', 'shared'],
  ['REFRESH', 'expired'],
  ['STALE', 'expired if slow'],
  ['SYNTH', 'miss if slow'],
];
const FASTLY_STATES: Record<string, Meaning> = Object.setPrototypeOf(
  { MISS: 'miss', PASS: 'bypassed', HITPASS: 'bypassed', ERROR: 'miss if slow', BG: 'local', NONE: 'local' },
  null,
);

/** How mod_cache's phrases begin that say why it did not store what the origin answered. */
const APACHE_REASONS =
  /Response status \d{3}|Broken expires|Expires header already|Query string present|HTTP Status 304|No Last-Modified|s-maxage or max-age zero|Cache-Control: (?:no-store|private) present|Authorization required|Vary header contains|r->no_cache present|Range response not/;

/** %{cache-status}e is a phrase. This finds it, also where it has no quotes around it. The bound keeps it linear. */
export const APACHE_STATUS = new RegExp(
  `(?:(?:conditional )?cache (?:hit|miss|invalidated)\\b|${APACHE_REASONS.source})[^"=]{0,200}?(?= [\\w.-]+=| \\d+$| "|$)`,
);

/** "Conditional" means that the origin was asked. So does a stale answer, which follows its 5xx. */
export const apache: Vocabulary = (text) => {
  if (/^(conditional cache (hit|miss)|cache hit: \d+ status)|^revalidate$/i.test(text)) return 'expired';
  if (/^(cache invalidated|Cache-Control: |Authorization required)/.test(text)) return 'bypassed';
  if (text === 'cache hit') return 'hit';
  return text.startsWith('cache miss') || APACHE_REASONS.test(text) ? 'miss' : undefined;
};

/** %Ss is tags with underscores between. %Sh may follow it, and is HIER_NONE if no server was asked. */
export const squid: Vocabulary = (text) => {
  const [code = '', hierarchy] = text.split(':');
  const tags = code.split('_');
  if (tags.length < 2 || !['TCP', 'NONE', 'TAG'].includes(tags[0] as string)) return undefined;
  const has = (...wanted: string[]) => wanted.some((tag) => tags.includes(tag));
  const askedNobody = hierarchy?.endsWith('NONE');
  // A collapsed request still goes to the origin itself if the answer could not be shared.
  if (has('CF') && askedNobody !== false) return 'shared';
  if (has('NONE', 'DENIED', 'REDIRECT')) return 'local';
  if (has('CLIENT', 'TUNNEL')) return 'bypassed';
  if (has('REFRESH')) return askedNobody ? 'shared' : 'expired';
  if (has('MISS')) return askedNobody ? 'local' : 'miss';
  return has('HIT') ? 'hit' : undefined;
};

const trueOrFalse = words({ hit: 'true 1 yes', miss: 'false 0 no' });

/** One server often logs the header of another, so any vendor's words are tried after the dialect's own. */
const ANY = [nginx, varnish, apache, squid, fastly, cloudFront, cloudflare, frontDoor, createCache, trueOrFalse];

/** These mean something only in their vendor's own log. */
const ORDINARY_WORD = /^(unknown|none|error|redirect|ignored|n\/a)$/i;

export function resultOf(text: string, own?: Vocabulary): Meaning {
  if (APACHE_STATUS.test(text)) return apache(text) ?? 'unknown';
  if (text.includes(';')) return cacheStatusResult(text);
  const ofOne = (tier: string) => {
    // As in "Hit from cloudfront".
    const word = tier.trim().replace(/ from .*/, '');
    let meaning = own?.(word);
    if (!ORDINARY_WORD.test(tier.trim())) for (const vocabulary of ANY) meaning ??= vocabulary(word);
    return meaning ?? 'unknown';
  };
  return ofTiers(text.split(',').map(ofOne));
}
