import { useRef } from 'preact/hooks';
import { hash } from '../../../shared/library/collections/hash.ts';
import { and } from '../../../shared/stats/format.ts';
import type { ErrorReply } from '../../http/errors.ts';
import type { BurstReply } from '../../lab/schemas.ts';
import { ask, askWithProgress } from '../api.ts';
import { LaneLegend } from '../charts/lanes.tsx';
import { Field, inLabels, OtherError, useDraft } from '../controls/field.tsx';
import { Reproduce } from '../controls/reproduce.tsx';
import { RunProgress } from '../controls/run-progress.tsx';
import { type Place, visit } from '../use-place.ts';
import { type AsyncTask, useTask } from '../use-task.ts';
import { BurstPanel, type Notice } from './burst-panel.tsx';
import { commandsFor } from './commands.ts';
import { Entries } from './entries.tsx';
import { useFreshLabs } from './use-fresh-labs.ts';

const SIDES = ['left', 'right'] as const;
const DEFAULTS = { left: 'naive', right: 'singleflight', key: 'k', concurrency: '16', cost: '40' };
const LABELS: Record<string, string> = { concurrency: 'callers', cost: 'cost (ms)', key: 'key' };
const DOUBLE_CLICK_MS = 500;

type Side = (typeof SIDES)[number];

function useVariants() {
  const { result, error } = useTask('once', (signal) =>
    ask<{ routes: { path: string; summary: string }[] }>('', {}, signal),
  );
  const listed = (result?.routes ?? []).flatMap(({ path, summary }) => {
    const name = /^\/13\/cache-([\w-]+)$/.exec(path)?.[1];
    return name ? [[name, summary] as const] : [];
  });
  return { summaries: new Map(listed), error };
}

function unknownParameterIn({ query }: Place): ErrorReply | undefined {
  const parameter = Object.keys(query).find((name) => !Object.hasOwn(DEFAULTS, name));
  if (parameter === undefined) return undefined;
  const known = and.format(Object.keys(DEFAULTS));
  return { parameter, error: `The link's parameter "${parameter}" was ignored. This page knows ${known}.` };
}

/** Only pressing Send again, with the same variants, meets the caches of the last burst. */
export function BurstView({ place }: { place: Place }) {
  const { summaries, error: indexError } = useVariants();
  const { key, concurrency, cost, ...chosen } = { ...DEFAULTS, ...place.query };
  const params = { key, concurrency, cost };

  const lastSend = useRef({ at: -Infinity, text: '' });
  const labs = useFreshLabs(place);
  // The variants of one lab share a cache, so each side needs a lab of its own to meet the same cold key.
  const labOf = (side: Side) => `page-${labs.name}-${hash(`${chosen.left} ${chosen.right}`)}-${side}`;

  const useBurst = (side: Side) =>
    useTask<BurstReply>(
      place,
      Object.keys(place.query).length === 0
        ? undefined
        : (signal, onProgress) => {
            const query = { ...params, lab: labOf(side), detail: 'callers' };
            return askWithProgress(`cache-${encodeURIComponent(chosen[side])}`, query, signal, onProgress);
          },
    );
  const runs = [useBurst('left'), useBurst('right')] as const;
  const [left, right] = runs;
  const running = runs.flatMap(({ progress }) => progress ?? []);
  const bursts = runs.flatMap(({ result }) => result ?? []);
  // An error that only one side has is shown on that side.
  const draft = useDraft(place.query, left.error?.error === right.error?.error ? left.error : undefined);

  function cancel(): void {
    for (const run of runs) if (run.progress !== undefined) run.cancel();
    // The origin works on, and the next burst should not queue behind that.
    labs.renew();
  }

  function send(event: Event): void {
    event.preventDefault();
    const query = Object.fromEntries(
      Object.entries(DEFAULTS).map(([name, usual]) => [name, draft.values[name] || usual]),
    );
    const text = JSON.stringify(query);
    if (text === lastSend.current.text && event.timeStamp - lastSend.current.at < DOUBLE_CLICK_MS) return;
    lastSend.current = { at: event.timeStamp, text };
    if (running.length === 0) labs.keepOnce();
    visit('burst', query);
  }

  function noticeOf({ error, progress, cancelled }: AsyncTask<unknown>): Notice {
    if (!error)
      return {
        text: cancelled ? 'Cancelled.' : progress === undefined ? 'Send the burst to see each caller.' : 'Running…',
      };
    const name = error.parameter ?? '';
    const why = draft.error ? 'the reason is above.' : inLabels(error.error, name, LABELS[name] ?? name);
    return { text: `This burst did not run: ${why}`, isRefusal: true };
  }

  return (
    <>
      <h1 class="unseen">One burst of callers at one key, under two variants</h1>
      <form class="toolbar burst-form" onSubmit={send}>
        {SIDES.map((side) => (
          <Field
            key={side}
            name={side}
            draft={draft}
            fallback={DEFAULTS[side]}
            choices={[...new Set([...summaries.keys(), chosen[side]])]}
          />
        ))}
        {(['concurrency', 'cost', 'key'] as const).map((name) => (
          <Field key={name} name={name} label={LABELS[name]} draft={draft} fallback={DEFAULTS[name]} />
        ))}
        <button type="submit" class="primary">
          Send the burst
        </button>
      </form>
      <OtherError
        error={draft.error ?? indexError ?? unknownParameterIn(place)}
        fields={Object.keys(LABELS)}
        place={place}
      />

      <div class="sides" aria-live="polite">
        {SIDES.map((side, at) => (
          <BurstPanel
            key={side}
            variant={chosen[side]}
            summary={summaries.get(chosen[side])}
            burst={runs[at]?.result}
            rival={runs[1 - at]?.result}
            notice={noticeOf(runs[at] as AsyncTask<unknown>)}
          />
        ))}
      </div>
      <LaneLegend
        states={[
          'origin',
          'queued',
          'waiting',
          'cached',
          ...(bursts.some((burst) => burst.served_stale) ? (['stale', 'refresh'] as const) : []),
        ]}
      />
      <div class="heading">
        <h2>Each side's cache</h2>
        <button type="button" onClick={cancel}>
          Reset
        </button>
        <RunProgress run={{ progress: running.length > 0 ? Math.min(...running) : undefined, cancel }} />
      </div>
      <div class="sides">
        {SIDES.map((side, at) => (
          <Entries key={labOf(side)} lab={labOf(side)} side={side} refreshOn={runs[at]?.result} />
        ))}
      </div>
      <Reproduce
        commands={commandsFor([chosen.left, chosen.right], params, bursts)}
        fileName="burst.json"
        json={bursts.length > 0 ? bursts : undefined}
      />
    </>
  );
}
