/** What became of a request, as far as the origin is concerned. Of several tiers, the first in this list decides. */
export const RESULTS = [
  // It did not reach the origin: it shared another's fetch, was cached, or the proxy itself answered.
  'shared',
  'hit',
  'local',
  // The log has a status that is not known, or has none.
  'unknown',
  'unlogged',
  // It reached the origin: past the cache, for an entry that was old, or for one that was not there.
  'bypassed',
  'expired',
  'miss',
] as const;

export const AT_THE_ORIGIN: Result[] = ['bypassed', 'expired', 'miss'];

export type Result = (typeof RESULTS)[number];

/** Some statuses cover both, and only the time that the request took tells whether the origin was asked. */
export const MEANINGS = [...RESULTS, 'expired if slow', 'miss if slow'] as const;

export type Meaning = (typeof MEANINGS)[number];

/** Of several tiers, one that answered spares the origin, and one that is not understood may have. */
export function ofTiers(meanings: Meaning[]): Meaning {
  return MEANINGS.find((meaning) => meaning !== 'unlogged' && meanings.includes(meaning)) ?? 'unlogged';
}

export function settle(meaning: Meaning, durationMs: number, slowMs: number): Result {
  if (meaning !== 'miss if slow' && meaning !== 'expired if slow') return meaning;
  if (Number.isNaN(durationMs)) return 'unknown';
  return durationMs < slowMs ? 'hit' : meaning === 'miss if slow' ? 'miss' : 'expired';
}
