import type { Episode, Suspect } from '../finding.ts';
import { type AccessLog, countOf } from '../log/access-log.ts';
import type { Stretch, Trouble } from './trouble.ts';

/** Trouble that no failure of the cache explains is told only if it has this many failures. */
const FEWEST_UNEXPLAINED = 10;

export interface Cause {
  suspect: Suspect;
  episode: Episode;
}

/** The causes that began together, and the trouble that followed. It runs from its first arrival to its last. */
export interface Incident extends Stretch {
  /** The weightiest first. None if the log shows no failure of the cache. */
  causes: Cause[];
  /** If the origin was in trouble before the first cause: since when. */
  troubledSince?: number;
}

const isOfManyKeys = ({ suspect }: Cause) => suspect.mode === 'mass-expiry' || suspect.mode === 'cache-crash';

/** Joins episodes and spells of trouble that touch. An episode that an earlier one brought about is no cause. */
export function incidentsOf(log: AccessLog, suspects: Suspect[], trouble: Trouble): Incident[] {
  const toleranceMs = Math.max(log.resolutionMs, 100);
  const parts = [
    ...suspects.flatMap((suspect) => suspect.episodes.map((episode) => ({ ...episode, cause: { suspect, episode } }))),
    ...trouble.spells.map((spell) => ({ ...spell, cause: undefined })),
  ].sort((a, b) => a.from - b.from);

  const groups: (Stretch & { causes: Cause[]; spells: Stretch[] })[] = [];
  for (const { from, to, cause } of parts) {
    if (from > (groups.at(-1)?.to ?? -Infinity) + toleranceMs) groups.push({ from, to, causes: [], spells: [] });
    const group = groups.at(-1) as (typeof groups)[number];
    group.to = Math.max(group.to, to);
    if (cause) group.causes.push(cause);
    else group.spells.push({ from, to });
  }

  return groups.flatMap(({ from, to, causes, spells }): Incident[] => {
    const [first] = causes;
    if (!first)
      return countOf(log.between(from, to + 1), log.hasFailed) >= FEWEST_UNEXPLAINED ? [{ from, to, causes }] : [];
    const began = first.episode.from;
    // Many keys are counted by the second, or by the fifty requests, so they may seem to begin after the hottest.
    const many = causes.find(
      (cause) =>
        isOfManyKeys(cause) &&
        (cause.episode.from <= began + 1000 + toleranceMs || log.between(began, cause.episode.from).length <= 100),
    );
    const metQueue = ({ episode }: Cause) =>
      episode.rows.every(trouble.hasQueued) ||
      (spells.some((spell) => spell.from + toleranceMs < episode.from && episode.from <= spell.to) &&
        trouble.wasQueueingAt(episode.from));
    const root = many ?? causes.find((cause) => cause.episode.from <= began + toleranceMs && !metQueue(cause)) ?? first;
    const own = causes.filter(
      (cause) => cause.suspect === root.suspect || !(metQueue(cause) || (many && cause.suspect.key)),
    );
    own.sort((a, b) => Number(b === root) - Number(a === root));
    return [{ from, to, causes: own, troubledSince: from < began - 1000 - toleranceMs ? from : undefined }];
  });
}
