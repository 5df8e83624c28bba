import { worstOf } from '../diagnose-log.ts';
import type { Scene } from '../incident/account.ts';
import type { Cause, Incident } from '../incident/incidents.ts';
import type { Kind } from '../incident/kinds.ts';
import type { Stretch } from '../incident/trouble.ts';
import { type Row, runsOf } from '../log/access-log.ts';
import type { Figure } from './figure.ts';

/** Advice runs a scenario dozens of times, and should take a minute or so. */
const MOST_REQUESTS = 150_000;
const MOST_MS = 600_000;
const LEAD_MS = 20_000;
const TAIL_MS = 5000;
const LONG_SILENCE_MS = 60_000;

/** The part of the log that the scenario plays again. */
export interface Window extends Stretch {
  incidents: Incident[];
  /** Of the worst of them. */
  cause?: Cause;
  /** For an expiry: the kinds whose entries are loaded at the start, and run out together. */
  expiring: Kind[];
  /** Those need this TTL in place of their own, because the log does not reach back a whole one, or that is too long to run. */
  shortenedTtlMs?: number;
}

export function windowOf(scene: Scene, all: Incident[], ttls: Map<Kind, Figure>): Window {
  const { log, kinds } = scene;
  const [worst] = worstOf(
    scene,
    all.filter(({ causes }) => causes.length > 0),
    1,
  );
  // A stray line, or a pause, must not thin the rates.
  const parts = [
    ...runsOf(log.byTime, (_first, row, previous) => log.time(row) - log.time(previous) < LONG_SILENCE_MS),
  ];
  const part =
    parts.find((rows) => worst && log.time(rows.at(-1) as Row) >= worst.to) ??
    parts.reduce((a, b) => (b.length > a.length ? b : a));
  const [start, end] = [log.time(part[0] as Row), log.time(part.at(-1) as Row) + 1];
  const fits = (from: number, to: number) => to - from <= MOST_MS && log.between(from, to).length <= MOST_REQUESTS;
  const cut = (from: number, to: number) =>
    Math.min(to, end, from + MOST_MS, log.time(log.between(from, to)[MOST_REQUESTS] ?? (part.at(-1) as Row)) + 1);
  if (!worst) return { from: start, to: Math.max(start + 1000, cut(start, end)), incidents: [], expiring: [] };

  const cause = worst.causes[0] as Cause;
  const around = (leadMs: number) => {
    const from = Math.max(start, cause.episode.from - leadMs);
    return {
      from,
      to: Math.max(from + 1000, cause.episode.from + 1000, cut(from, worst.to + TAIL_MS)),
      incidents: [worst],
      cause,
    };
  };
  const isExpiry = cause.suspect.mode === 'hot-key' || cause.suspect.mode === 'mass-expiry';
  const kindsOf = ({ episode }: Cause) => Array.from(episode.rows.subarray(0, 1000), kinds.of) as Kind[];
  const expiring = isExpiry ? [...new Set(worst.causes.flatMap(kindsOf))].filter((kind) => ttls.has(kind)) : [];
  const ttlMs = ttls.get(expiring[0] as Kind)?.value;
  if (ttlMs === undefined) return { ...around(LEAD_MS), expiring };

  // As many of its episodes in a row as fit, each one TTL after the last, and the first one TTL after the start.
  const ofCause = all.filter(
    ({ causes, from }) =>
      causes[0]?.suspect === cause.suspect && from - ttlMs >= start - 0.1 * ttlMs - 1000 && from <= end,
  );
  const chain = ofCause.includes(worst) ? [worst] : [];
  const follows = (a?: Incident, b?: Incident) => a && b && b.from - a.to <= 1.2 * ttlMs + 2000;
  const stretchOf = (incidents: Incident[]) => ({
    from: (incidents[0] as Incident).from - ttlMs,
    to: Math.min(end, (incidents.at(-1) as Incident).to + Math.min(TAIL_MS, ttlMs / 4)),
  });
  const fitsWith = (incidents: Incident[]) => fits(stretchOf(incidents).from, stretchOf(incidents).to);
  for (let grew = chain.length > 0; grew; ) {
    const [before, after] = [
      ofCause[ofCause.indexOf(chain[0] as Incident) - 1],
      ofCause[ofCause.indexOf(chain.at(-1) as Incident) + 1],
    ];
    if (before && follows(before, chain[0]) && fitsWith([before, ...chain])) chain.unshift(before);
    else if (after && follows(chain.at(-1), after) && fitsWith([...chain, after])) chain.push(after);
    else grew = false;
  }
  if (chain.length > 0 && fitsWith(chain)) return { ...stretchOf(chain), incidents: chain, cause, expiring };

  const window = around(Math.max(LEAD_MS, worst.to - worst.from + 2 * TAIL_MS));
  return { ...window, expiring, shortenedTtlMs: cause.episode.from - window.from };
}
