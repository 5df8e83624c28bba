import type { BurstReply } from '../../lab/schemas.ts';
import { shellWord } from '../../tools/command-line.ts';
import { apiUrl, ask, type Query } from '../api.ts';
import { LaneLegend } from '../charts/lanes.tsx';
import { Field, OtherError, useDraft } from '../controls/field.tsx';
import { Reproduce } from '../controls/reproduce.tsx';
import { type Place, visit } from '../use-place.ts';
import { useTask } from '../use-task.ts';
import { BurstPanel } from './burst-panel.tsx';
import { Entries } from './entries.tsx';

const SIDES = ['left', 'right'] as const;
const DEFAULTS = { left: 'naive', right: 'singleflight', key: 'k', concurrency: '16', cost: '40' };
/** A link without a lab's name starts cold for whoever opens it, and disturbs nobody. */
const OWN_LAB = `page-${Math.random().toString(36).slice(2, 8)}`;

/** The variants of one lab share a cache, so each side needs a lab of its own to meet the same cold key. */
function requestsFor(query: Query) {
  const { key, concurrency, cost, ...variants } = { ...DEFAULTS, ...query };
  return SIDES.map((side) => ({
    route: `cache-${encodeURIComponent(variants[side])}`,
    query: { key, concurrency, cost, lab: `${query.lab || OWN_LAB}-${side}` },
  }));
}

export function BurstView({ place }: { place: Place }) {
  const index = useTask('once', (signal) => ask<{ routes: { path: string }[] }>('', {}, signal));
  const variants = index.result?.routes.flatMap(({ path }) => /\/cache-(.+)/.exec(path)?.[1] ?? []) ?? [];

  const requests = requestsFor(place.query);
  const send = (signal: AbortSignal) =>
    Promise.all(requests.map(({ route, query }) => ask<BurstReply>(route, { ...query, detail: 'callers' }, signal)));
  const { result: bursts, error, progress } = useTask(place, Object.keys(place.query).length > 0 ? send : undefined);
  const draft = useDraft(place.query, error);
  const { concurrency, cost } = { ...DEFAULTS, ...place.query };

  return (
    <>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          const typed = Object.entries(draft.values).filter(([, value]) => value !== '');
          visit('burst', { ...DEFAULTS, ...Object.fromEntries(typed) });
        }}
      >
        {SIDES.map((side) => (
          <Field key={side} name={side} draft={draft} fallback={DEFAULTS[side]} choices={variants} />
        ))}
        <Field name="concurrency" label="callers" draft={draft} fallback={DEFAULTS.concurrency} />
        <Field name="cost" label="cost (ms)" draft={draft} fallback={DEFAULTS.cost} />
        <Field name="key" draft={draft} fallback={DEFAULTS.key} />
        <Field name="lab" draft={draft} fallback={OWN_LAB} />
        <button type="submit" class="primary">
          {progress === undefined ? 'Send the burst' : 'Running…'}
        </button>
      </form>
      <OtherError error={error ?? index.error} fields={['concurrency', 'cost', 'key', 'lab']} />

      <div class="sides" aria-live="polite">
        {SIDES.map((side, at) => (
          <BurstPanel
            key={side}
            variant={draft.values[side] || DEFAULTS[side]}
            burst={bursts?.[at]}
            rival={bursts?.[1 - at]}
          />
        ))}
      </div>
      <LaneLegend states={['queued', 'origin', 'waiting', 'cached']} />
      <Entries labs={requests.map(({ query }) => query.lab)} refreshOn={bursts} />
      <Reproduce
        commands={{
          curl: requests.map(({ route, query }) => `curl ${shellWord(apiUrl(route, query))}`).join('\n'),
          'CLI, as separate requests': `npx stampede load --connections ${shellWord(concurrency)} --cost ${shellWord(cost)}`,
        }}
        fileName="burst.json"
        json={bursts}
      />
    </>
  );
}
