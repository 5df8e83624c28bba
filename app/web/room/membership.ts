import { post } from '../api.ts';
import { browserId } from '../browser-id.ts';
import { read, write } from '../stored.ts';

const RETRY_MS = 3000;

/** The room that this browser last joined. */
export const joinedRoom = () => read<string | undefined>('joined-room', undefined);
export const rememberRoom = (code: string | undefined) => write('joined-room', code);

/** Lets the presenter see how far this browser is in the exercise. Only the number is sent. */
export function tellLevel(passed: number): void {
  const room = joinedRoom();
  if (!room) return;
  post('rooms/level', { room, member: browserId, passed: String(passed) }).catch((error) => {
    // fetch throws a TypeError when the network is gone.
    if (error instanceof TypeError) setTimeout(tellLevel, RETRY_MS, passed);
  });
}
