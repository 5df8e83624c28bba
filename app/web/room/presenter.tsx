import { useEffect, useState } from 'preact/hooks';
import type { OpenedRoom } from '../../http/room-routes.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import { type Slide, slides, steps } from '../../lab/room/workshop.ts';
import { asErrorReply, post, type Query } from '../api.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import type { Place } from '../use-place.ts';
import { useAddress } from './invitation.tsx';
import { rememberRoom } from './membership.ts';
import { Projection } from './projection.tsx';
import { useRoom } from './use-room.ts';
import { useSlideScale } from './use-slide-scale.ts';

/** A presenter's remote sends these. */
const KEYS: Record<string, number> = { PageDown: 1, PageUp: -1 };

function labelOf({ step, phase }: Slide, { has_round }: RoomState): string {
  if (phase === 'votes') return 'Show the votes';
  if (phase === 'reveal') return 'Reveal';
  if (phase !== 'run') return 'Next step';
  if (has_round) return 'Show the round';
  return { herd: 'Start the countdown', exercise: 'Start' }[step.activity.kind as string] ?? 'Run it';
}

export function Presenter({ opened, place, onEnd }: { opened: OpenedRoom; place: Place; onEnd(): void }) {
  const { room, token } = opened;
  const { state, at, error } = useRoom({ room, for: 'all' });
  const address = useAddress(opened);
  useSlideScale();
  const [refusal, setRefusal] = useState('');
  const hasEnded = error !== undefined && error.retry_after_ms === undefined;
  useEffect(() => {
    // Someone alone does the exercise here too.
    rememberRoom(hasEnded ? undefined : room);
    if (hasEnded) onEnd();
  }, [hasEnded]);

  const order = (action: string, query: Query = {}) =>
    post(`rooms/${action}`, { room, ...query }, { token }).then(
      () => setRefusal(''),
      (thrown) => setRefusal(asErrorReply(thrown).error),
    );
  const show = (slide: number) => slides[slide] && order('show', { slide: String(slide) });

  return (
    <div class="presenter">
      <ErrorNote error={error} />
      <ErrorNote error={refusal ? { error: refusal } : undefined} />
      {state && (
        <Projection
          key={state.step}
          state={state}
          at={at}
          opened={opened}
          address={address}
          place={place}
          onRepeat={() => order('repeat')}
        />
      )}
      <div class="toolbar for-presenter controls">
        <button type="button" onClick={() => confirm('Forget all votes, and start again?') && order('reset')}>
          Reset the room
        </button>
        <button type="button" onClick={() => confirm('End the room for everyone?') && order('end')}>
          End the room
        </button>
        {state && <Navigation state={state} show={show} />}
      </div>
    </div>
  );
}

/** By the event's path, since the editor is in a shadow root. */
const isInEditor = (event: Event) => event.composedPath().some((node) => (node as HTMLElement).isContentEditable);

function Navigation({ state, show }: { state: RoomState; show(slide: number): void }) {
  const next = slides[state.slide + 1];
  useEffect(() => {
    const turn = (event: KeyboardEvent) => {
      const by = KEYS[event.key];
      if (by === undefined || event.repeat || isInEditor(event)) return;
      event.preventDefault();
      show(state.slide + by);
    };
    addEventListener('keydown', turn);
    return () => removeEventListener('keydown', turn);
  }, [state.slide]);

  return (
    <>
      <select
        aria-label="Step"
        value={state.step}
        onInput={({ currentTarget: { value } }) => show(slides.findIndex((slide) => slide.step.id === value))}
      >
        {steps.map(({ id, title, minutes }, at) => (
          <option key={id} value={id}>
            {at + 1}. {title} ({minutes} min)
          </option>
        ))}
      </select>
      <button type="button" disabled={state.slide === 0} onClick={() => show(state.slide - 1)}>
        Back
      </button>
      {/* The second click of a double click would skip a slide. */}
      <button
        type="button"
        class="primary next"
        disabled={!next}
        onClick={({ detail }) => detail < 2 && show(state.slide + 1)}
      >
        {next ? labelOf(next, state) : 'The end'}
      </button>
    </>
  );
}
