/** What became of a request, as far as the origin is concerned. */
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

export type Result = (typeof RESULTS)[number];

/** Some statuses cover both, and only the time that the request took tells whether the origin was asked. */
export const MEANINGS = [...RESULTS, 'miss if slow', 'expired if slow'] as const;

export type Meaning = (typeof MEANINGS)[number];

const IN_ORDER: Meaning[] = [
  'shared',
  'hit',
  'local',
  'unknown',
  'bypassed',
  'expired',
  'miss',
  'expired if slow',
  'miss if slow',
];

/** Of several tiers, one that answered spares the origin, and one that is not understood may have. */
export function ofTiers(meanings: Meaning[]): Meaning {
  return IN_ORDER.find((meaning) => meanings.includes(meaning)) ?? 'unlogged';
}

export function settle(meaning: Meaning, durationMs: number, slowMs: number): Result {
  if (meaning !== 'miss if slow' && meaning !== 'expired if slow') return meaning;
  if (Number.isNaN(durationMs)) return 'unknown';
  return durationMs < slowMs ? 'hit' : meaning === 'miss if slow' ? 'miss' : 'expired';
}
