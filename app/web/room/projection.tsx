import { useState } from 'preact/hooks';
import { plural } from '../../../shared/stats/format.ts';
import type { OpenedRoom } from '../../http/room-routes.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import { slideOf } from '../../lab/room/workshop.ts';
import { Exercise } from '../exercise/exercise-page.ts';
import type { Place } from '../use-place.ts';
import { HerdChart, ManyTaps, tapCommand } from './herd-view.tsx';
import { type Address, Invitation } from './invitation.tsx';
import { LevelCounts } from './level-counts.tsx';
import { Ballot, Votes } from './prediction.tsx';
import { AdviceRun, CaseRun } from './simulation.tsx';
import { WrapUp } from './wrap-up.tsx';

interface ProjectionProps {
  state: RoomState;
  at: number;
  opened: OpenedRoom;
  address: Address;
  place: Place;
}

/** What the whole room sees. It also has every control of an attendee, for someone who is alone. */
export function Projection(props: ProjectionProps) {
  const { state, opened, address } = props;
  const { step, phase } = slideOf(state);
  const { activity, prediction } = step;
  const hasRun = phase === 'run' || phase === 'reveal';
  return (
    <>
      {!hasRun && <p class="story">{step.story}</p>}
      {activity.kind === 'join' && <Invitation opened={opened} address={address} />}
      {activity.kind === 'wrap-up' && <WrapUp />}
      {prediction && phase === 'predict' && (
        <>
          <Ballot prediction={prediction} state={state} />
          <p class="story" role="status">
            {plural(state.voters, 'vote')} so far.
          </p>
        </>
      )}
      {prediction && phase === 'votes' && <Votes prediction={prediction} state={state} />}
      {prediction && phase === 'reveal' && (
        <p class="story lesson-told">
          <span class="badge">
            ✓ {prediction.options[prediction.right]}
            {state.voters > 0 && `: ${state.votes?.[prediction.right]} of ${plural(state.voters, 'vote')}`}
          </span>{' '}
          {step.lesson}
        </p>
      )}
      {activity.kind === 'herd' && phase === 'reveal' && (state.herd?.taps ?? 0) < 2 && (
        <p class="error">
          This round cannot show that, since it takes two taps. Go back to the votes, and start again.
        </p>
      )}
      {hasRun && <Outcome {...props} />}
      {activity.kind === 'herd' && phase !== 'reveal' && (
        <div class="toolbar terminals">
          <span class="muted">In a terminal, during the countdown:</span>
          <code>{tapCommand(address.origin ?? location.origin, state.room)}</code>
          {phase === 'run' && <ManyTaps room={state.room} />}
        </div>
      )}
    </>
  );
}

function Outcome({ state, at, place }: ProjectionProps) {
  const { activity } = slideOf(state).step;
  const [showsEditor, setShowsEditor] = useState(false);
  if (activity.kind === 'case') return <CaseRun activity={activity} />;
  if (activity.kind === 'advice') return <AdviceRun activity={activity} />;
  if (state.herd) return <HerdChart room={state.room} herd={state.herd} at={at} />;
  if (activity.kind !== 'exercise') return null;
  return (
    <>
      <button type="button" onClick={() => setShowsEditor(!showsEditor)}>
        {showsEditor ? "Show the room's progress" : 'Do the exercise here'}
      </button>
      {showsEditor ? <Exercise place={place} /> : <LevelCounts state={state} />}
    </>
  );
}
