import { useEffect } from 'preact/hooks';
import type { RoomState } from '../../lab/room/schemas.ts';
import { slideOf } from '../../lab/room/workshop.ts';
import { browserId } from '../browser-id.ts';
import { ErrorNote } from '../controls/error-note.tsx';
import { Exercise } from '../exercise/exercise-page.ts';
import { linkTo, type Place, visit } from '../use-place.ts';
import { conclusionOf } from './conclusion.ts';
import { describeHerd, TapButton, tapCommand } from './herd-view.tsx';
import { joinUrl } from './invitation.tsx';
import { rememberRoom } from './membership.ts';
import { Ballot, Votes } from './prediction.tsx';
import { DetailsLink } from './simulation.tsx';
import { useRoom } from './use-room.ts';
import { WrapUp } from './wrap-up.tsx';

function leave(): void {
  rememberRoom(undefined);
  visit('room', {});
}

export function Attendee({ room, place }: { room: string; place: Place }) {
  const { state, at, error } = useRoom({ room, member: browserId });
  const hasEnded = error !== undefined && error.retry_after_ms === undefined;
  useEffect(() => rememberRoom(hasEnded ? undefined : room), [room, hasEnded]);
  return (
    <div class="attendee">
      <ErrorNote error={error} />
      {state && <Screen key={state.slide} state={state} at={at} place={place} />}
      <button type="button" class="room-actions" onClick={leave}>
        {hasEnded ? 'Join another room, or open one' : 'Leave this room'}
      </button>
    </div>
  );
}

function Screen({ state, at, place }: { state: RoomState; at: number; place: Place }) {
  const { step, phase } = slideOf(state);
  const { activity, prediction } = step;
  const { room, herd } = state;
  if (phase === 'run' && activity.kind === 'exercise')
    return (
      <>
        <p class="muted on-a-phone">This is easier on a laptop. Open {joinUrl(location.origin, room)} there.</p>
        <Exercise place={place} />
      </>
    );
  const conclusion = prediction && phase === 'reveal' ? conclusionOf(prediction, state) : undefined;
  return (
    <>
      <h1>{step.title}</h1>
      {phase === 'run' && herd && <TapButton key={herd.round} room={room} herd={herd} at={at} />}
      {phase === 'run' && !herd && <p>Watch the projector.</p>}
      {phase !== 'run' && !conclusion && <p>{step.story}</p>}
      {conclusion && (
        <>
          <p class="answer">{conclusion.answer}</p>
          <p class="lesson-told">{conclusion.lesson}</p>
          {herd && <p>{describeHerd(herd)}</p>}
          {conclusion.isShown && <p>{prediction?.details}</p>}
          {(activity.kind === 'case' || activity.kind === 'advice') && <DetailsLink activity={activity} />}
        </>
      )}
      {prediction && phase === 'predict' && <Ballot prediction={prediction} state={state} />}
      {prediction && phase !== 'predict' && (
        <Votes prediction={prediction} state={state} marksRight={conclusion?.isShown} />
      )}
      {activity.kind === 'herd' && phase !== 'reveal' && (
        <div class="reproduce">
          <small>In a terminal, run this during the countdown:</small>
          <pre>{tapCommand(location.origin, room)}</pre>
        </div>
      )}
      {activity.kind === 'join' && <p class="lesson-told">You are in room {room}. This page follows the projector.</p>}
      {activity.kind === 'wrap-up' && <WrapUp whereIsIt="Its address is on the projector, or the presenter has it." />}
      {(activity.kind === 'wrap-up' || (activity.kind === 'exercise' && conclusion)) && (
        <p>
          <a href={linkTo('exercise')}>Go on with the exercise, or download your cache</a>
        </p>
      )}
    </>
  );
}
