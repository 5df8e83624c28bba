import { useState } from 'preact/hooks';
import { plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { OpenedRoom } from '../../http/room-routes.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import { slideOf } from '../../lab/room/workshop.ts';
import { Exercise } from '../exercise/exercise-page.ts';
import { useStored } from '../stored.ts';
import type { Place } from '../use-place.ts';
import { conclusionOf } from './conclusion.ts';
import { HerdChart, ManyTaps, tapCommand } from './herd-view.tsx';
import { type Address, Invitation, joinUrl } from './invitation.tsx';
import { LevelCounts } from './level-counts.tsx';
import { Ballot, Votes } from './prediction.tsx';
import { DetailsLink, Simulation, useSimulation } from './simulation.tsx';
import { WrapUp } from './wrap-up.tsx';

interface ProjectionProps {
  state: RoomState;
  at: number;
  opened: OpenedRoom;
  address: Address;
  place: Place;
  onRepeat(): void;
}

/** The slide that the whole room sees, and below it the step's own controls. Those also serve someone who is alone. */
export function Projection({ state, at, opened, address, place, onRepeat }: ProjectionProps) {
  const { room, herd, people, voters, votes = [] } = state;
  const { step, phase } = slideOf(state);
  const { activity, prediction } = step;
  const run = useSimulation(room, step);
  const [wantsEditor, setWantsEditor] = useState(false);
  const [repository, setRepository] = useStored('repository', '');
  const hasRun = phase === 'run' || phase === 'reveal';
  const isExercise = activity.kind === 'exercise' && phase === 'run';
  const isSimulated = activity.kind === 'case' || activity.kind === 'advice';
  const conclusion = prediction && phase === 'reveal' ? conclusionOf(prediction, state) : undefined;

  function picture() {
    if (herd) return <HerdChart room={room} herd={herd} at={at} />;
    if (isSimulated) return <Simulation run={run} />;
    return activity.kind === 'exercise' && <LevelCounts state={state} />;
  }

  return (
    <>
      <section class="slide">
        <div class="slide-title">
          <h1>{step.title}</h1>
          <span>
            {address.origin ? joinUrl(address.origin, room).replace('http://', '') : `Room ${room}`} ·{' '}
            <span class="people">{people} here</span>
          </span>
        </div>
        {!hasRun && <p class="story">{step.story}</p>}
        {activity.kind === 'join' && <Invitation opened={opened} address={address} />}
        {activity.kind === 'wrap-up' && (
          <WrapUp repository={repository.trim()} whereIsIt="The presenter has its address." />
        )}
        {prediction && phase === 'predict' && (
          <>
            <Ballot prediction={prediction} state={state} />
            <p role="status">{plural(voters, 'vote')} so far.</p>
          </>
        )}
        {prediction && phase === 'votes' && <Votes prediction={prediction} state={state} />}
        {prediction && conclusion && (
          <div class="reveal">
            <p class="question">
              {prediction.question}{' '}
              {conclusion.isShown && voters > 0 && (
                <b>
                  {sum(prediction.right.map((option) => votes[option] ?? 0))} of {voters} got it right.
                </b>
              )}
            </p>
            <p class="answer">{conclusion.answer}</p>
          </div>
        )}
        {isExercise && !wantsEditor && <p class="story">Join this room on a laptop, and fix the cache there.</p>}
        {hasRun && !(isExercise && wantsEditor) && <div class="picture">{picture()}</div>}
        {conclusion && <p class="lesson-told">{conclusion.lesson}</p>}
        {activity.kind === 'herd' && !conclusion && (
          <p class="terminals">
            Or in a terminal: <code>{tapCommand(address.origin ?? location.origin, room)}</code>
          </p>
        )}
        {isExercise && wantsEditor && <Exercise place={place} />}
      </section>
      <div class="toolbar for-presenter">
        {activity.kind === 'herd' && phase === 'run' && !herd?.is_over && <ManyTaps room={room} />}
        {activity.kind === 'herd' && hasRun && (
          <button type="button" class={conclusion?.isShown === false ? 'primary' : undefined} onClick={onRepeat}>
            Run another round
          </button>
        )}
        {isExercise && (
          <button type="button" onClick={() => setWantsEditor(!wantsEditor)}>
            {wantsEditor ? "Show the room's progress" : 'Do the exercise here'}
          </button>
        )}
        {isSimulated && hasRun && <DetailsLink activity={activity} />}
        {activity.kind === 'wrap-up' && (
          <label class="field repository">
            Repository
            <input value={repository} onInput={(event) => setRepository(event.currentTarget.value)} />
          </label>
        )}
      </div>
    </>
  );
}
