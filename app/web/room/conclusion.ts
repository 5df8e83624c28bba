import { plural } from '../../../shared/stats/format.ts';
import type { RoomState } from '../../lab/room/schemas.ts';
import { answerOf, type Prediction } from '../../lab/room/steps/step.ts';
import { slideOf } from '../../lab/room/workshop.ts';

export interface Conclusion {
  answer: string;
  lesson: string;
  /** False for a round of taps that cannot show what its step is about. */
  isShown: boolean;
}

/** What a reveal says. A round counts only if two taps came while the report was missing. */
export function conclusionOf(prediction: Prediction, state: RoomState): Conclusion {
  const isHerd = slideOf(state).step.activity.kind === 'herd';
  const { taps = 0, cache_hits = 0 } = state.herd ?? {};
  if (!isHerd || taps - cache_hits >= 2)
    return { answer: answerOf(prediction), lesson: prediction.lesson, isShown: true };
  if (taps < 2) {
    const lesson = `This round had ${plural(taps, 'tap')}, and it takes two at once to see what happens, so try another round.`;
    return { answer: 'Too few taps', lesson, isShown: false };
  }
  const lesson = 'Only one tap came before the report was stored, so try another round and all tap at once.';
  return { answer: 'The taps did not overlap', lesson, isShown: false };
}
