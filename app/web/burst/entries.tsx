import { useEffect, useState } from 'preact/hooks';
import { formatNumber } from '../../../shared/stats/format.ts';
import type { EntryState, StateReply } from '../../lab/schemas.ts';
import { ask } from '../api.ts';
import { useNow } from '../use-now.ts';

const POLL_MS = 1000;
const TICK_MS = 100;
const SHOWN = 8;

const seconds = (ms: number) => `${formatNumber(ms / 1000)} s`;

/** A bar is as long as its TTL, and a full row is the longest TTL that jitter can give. */
function Entry({
  name,
  entry,
  ageMs,
  longestMs,
}: {
  name: string;
  entry: EntryState;
  ageMs: number;
  longestMs: number;
}) {
  const { soft_ttl_ms, hard_ttl_ms } = entry;
  const state = ageMs >= hard_ttl_ms ? 'expired' : ageMs >= soft_ttl_ms ? 'stale' : 'fresh';
  const percent = (ms: number, of: number) => `${Math.min(100, (100 * ms) / of)}%`;
  return (
    <li class={`is-${state}`}>
      <code>{name}</code>
      <span class="life" style={{ width: percent(hard_ttl_ms, longestMs) }}>
        <span class="age" style={{ width: percent(ageMs, hard_ttl_ms) }} />
        <span class="soft" style={{ left: percent(soft_ttl_ms, hard_ttl_ms) }} />
      </span>
      <span class="ttl">TTL {seconds(hard_ttl_ms)}</span>
      <b>{state}</b>
    </li>
  );
}

export function Entries({ lab, side, refreshOn }: { lab: string; side: string; refreshOn: unknown }) {
  const [seen, setSeen] = useState<{ state: StateReply; at: number } | 'no answer'>();
  // Entries age here between looks, so the server need not be asked often.
  const now = useNow(TICK_MS);

  useEffect(() => {
    const control = new AbortController();
    let isAsking = false;
    async function look(): Promise<void> {
      isAsking = true;
      await ask<StateReply>('cache/state', { lab }, control.signal).then(
        (state) => setSeen({ state, at: performance.now() }),
        () => control.signal.aborted || setSeen('no answer'),
      );
      isAsking = false;
    }
    look();
    const timer = setInterval(() => document.hidden || isAsking || look(), POLL_MS);
    return () => {
      control.abort();
      clearInterval(timer);
    };
  }, [lab, refreshOn]);

  if (typeof seen !== 'object')
    return <p class="muted entries">{seen && 'The lab did not answer, so the entries are not known.'}</p>;
  const { entries, entry_count, ttl_base_ms, jitter_pct } = seen.state;
  const longestMs = ttl_base_ms * (1 + jitter_pct / 100);
  const newest = Object.entries(entries)
    .sort(([, a], [, b]) => a.age_ms - b.age_ms)
    .slice(0, SHOWN);
  return (
    <ul class="entries" aria-label={`Entries on the ${side}`}>
      {newest.map(([name, entry]) => (
        <Entry key={name} name={name} entry={entry} ageMs={entry.age_ms + now - seen.at} longestMs={longestMs} />
      ))}
      <li class="muted">
        {entry_count === 0
          ? 'The cache is empty, so every key is cold.'
          : 'An entry turns stale when its bar passes the mark.'}
        {entry_count > SHOWN && ` ${entry_count - SHOWN} older ones are not shown.`}
      </li>
    </ul>
  );
}
