import { useEffect, useState } from 'preact/hooks';
import type { EntryState, StateReply } from '../../lab/schemas.ts';
import { asErrorReply, ask } from '../api.ts';

const POLL_MS = 1000;
const TICK_MS = 100;
const SHOWN = 8;

function Entry({ name, entry, ageMs }: { name: string; entry: EntryState; ageMs: number }) {
  const state = ageMs >= entry.hard_ttl_ms ? 'expired' : ageMs >= entry.soft_ttl_ms ? 'stale' : 'fresh';
  const percent = (ms: number) => `${Math.min(100, (100 * ms) / entry.hard_ttl_ms)}%`;
  return (
    <li class={state}>
      <code>{name}</code>
      <span class="life" title="The mark is the soft TTL; the end is the hard TTL.">
        <span class="age" style={{ width: percent(ageMs) }} />
        <span class="soft" style={{ left: percent(entry.soft_ttl_ms) }} />
      </span>
      <b>{state}</b>
    </li>
  );
}

function LabEntries({ lab, refreshOn }: { lab: string; refreshOn: unknown[] }) {
  const [seen, setSeen] = useState<{ state: StateReply; at: number }>();
  const [now, setNow] = useState(0);

  useEffect(() => {
    const control = new AbortController();
    const look = () =>
      ask<StateReply>('cache/state', { lab }, control.signal).then(
        (state) => setSeen({ state, at: performance.now() }),
        // The form shows what is wrong with a lab's name, or with the server.
        () => control.signal.aborted || setSeen(undefined),
      );
    look();
    // Entries age here between looks, so the server need not be asked often.
    const timers = [
      setInterval(() => document.hidden || look(), POLL_MS),
      setInterval(() => setNow(performance.now()), TICK_MS),
    ];
    return () => {
      control.abort();
      timers.forEach(clearInterval);
    };
  }, [lab, ...refreshOn]);

  const entries = Object.entries(seen?.state.entries ?? {}).sort(([, a], [, b]) => a.age_ms - b.age_ms);
  const more = (seen?.state.entry_count ?? 0) - SHOWN;
  return (
    <ul class="entries" aria-label={`Entries of the lab ${lab}`}>
      {entries.slice(0, SHOWN).map(([name, entry]) => (
        <Entry key={name} name={name} entry={entry} ageMs={entry.age_ms + Math.max(0, now - (seen?.at ?? now))} />
      ))}
      {entries.length === 0 && <li class="muted">Empty: every key is cold.</li>}
      {more > 0 && <li class="muted">and {more} older</li>}
    </ul>
  );
}

export function Entries({ labs, refreshOn }: { labs: string[]; refreshOn: unknown }) {
  const [lastReset, setLastReset] = useState<{ error?: string }>();
  const reset = () =>
    Promise.all(labs.map((lab) => ask('reset-lab', { lab }))).then(
      () => setLastReset({}),
      (error) => setLastReset(asErrorReply(error)),
    );
  return (
    <section>
      <div class="heading">
        <h2>Each side's cache</h2>
        <button type="button" onClick={reset}>
          Reset
        </button>
        {lastReset?.error && <span class="error">{lastReset.error}</span>}
      </div>
      <div class="sides">
        {labs.map((lab) => (
          <LabEntries key={lab} lab={lab} refreshOn={[refreshOn, lastReset]} />
        ))}
      </div>
    </section>
  );
}
