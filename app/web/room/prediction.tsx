import { useState } from 'preact/hooks';
import { sum } from '../../../shared/stats/numbers.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import type { Prediction } from '../../lab/room/steps/step.ts';
import { asErrorReply, post } from '../api.ts';
import { browserId } from '../browser-id.ts';
import { BarList } from './bar-list.tsx';

export function Ballot({ prediction, state }: { prediction: Prediction; state: RoomState }) {
  // Marked only once the server has it, so that nobody believes in a vote that was lost.
  const [cast, setCast] = useState(state.own_vote);
  const [error, setError] = useState('');
  async function vote(option: number): Promise<void> {
    try {
      await post('rooms/vote', {
        room: state.room,
        member: browserId,
        slide: String(state.slide),
        option: String(option),
      });
      setCast(option);
      setError('');
    } catch (thrown) {
      setError(`Your vote did not count. ${asErrorReply(thrown).error}`);
    }
  }
  return (
    <fieldset class="ballot">
      <legend>{prediction.question}</legend>
      {prediction.options.map((text, option) => (
        <button key={text} type="button" aria-pressed={option === cast} onClick={() => vote(option)}>
          {text}
        </button>
      ))}
      <p class="error" role="alert">
        {error}
      </p>
    </fieldset>
  );
}

export function Votes({
  prediction,
  state,
  marksRight,
}: {
  prediction: Prediction;
  state: RoomState;
  marksRight?: boolean;
}) {
  const { votes = [], own_vote } = state;
  const bars = prediction.options.map((label, option) => ({
    label,
    figure: String(votes[option] ?? 0),
    length: (votes[option] ?? 0) / (sum(votes) || 1),
    isMarked: marksRight && prediction.right.includes(option),
    note: option === own_vote ? 'your vote' : undefined,
  }));
  return <BarList title={prediction.question} bars={bars} />;
}
