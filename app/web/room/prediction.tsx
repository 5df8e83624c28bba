import { useState } from 'preact/hooks';
import { sum } from '../../../shared/stats/numbers.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import type { Step } from '../../lab/room/workshop.ts';
import { asErrorReply, post } from '../api.ts';
import { browserId } from '../browser-id.ts';

type Asked = NonNullable<Step['prediction']>;

export function Ballot({ prediction, state }: { prediction: Asked; state: RoomState }) {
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

/** The right answer is marked only in the last phase. */
export function Votes({ prediction, state }: { prediction: Asked; state: RoomState }) {
  const { votes = [], own_vote, phase } = state;
  return (
    <section class="votes">
      <h2>{prediction.question}</h2>
      <ul>
        {prediction.options.map((text, option) => {
          const isRight = phase === 'reveal' && option === prediction.right;
          const count = votes[option] ?? 0;
          return (
            <li key={text} class={isRight ? 'right' : undefined}>
              <span>
                {text} {isRight && <span class="badge">✓ right</span>} {option === own_vote && <small>your vote</small>}
              </span>
              <b>{count}</b>
              <span class="track">
                <span style={{ width: `${(100 * count) / (sum(votes) || 1)}%` }} />
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
