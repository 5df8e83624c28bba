import { OverloadedError } from '../../../shared/library/resilience/shedding.ts';
import { below, uniqueId } from '../../../shared/library/time/random.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { LabEnvironment } from '../lab.ts';
import { type Client, Quotas } from '../quotas.ts';
import { Room } from './room.ts';
import { RoomError } from './room-error.ts';

export const ROOM_LIMITS = {
  rooms: { client: 3, address: 40, server: 50 },
  /** Longer than a lunch break. */
  idleMs: 2 * 3_600_000,
};

/** No vowels, so that a code spells nothing. */
const LETTERS = 'BCDFGHJKMNPQRSTVWXZ';

/** A server's rooms, which live in its memory. */
export class Rooms {
  readonly #rooms = new Map<string, { room: Room; token: string; giveBack(): void }>();
  readonly #quotas = new Quotas(ROOM_LIMITS.rooms);

  constructor(private readonly environment: LabEnvironment) {}

  /** Returns the presenter's token. No other call reveals it. */
  open(client: Client): { room: string; token: string } {
    this.#endIdleRooms();
    const refusal = this.#quotas.refusal(client, 'rooms, so end one first');
    if (refusal) throw new OverloadedError(refusal, 60_000);
    let code: string;
    do code = times(4, () => LETTERS[below(this.environment.random, LETTERS.length)]).join('');
    while (this.#rooms.has(code));
    const token = uniqueId();
    this.#rooms.set(code, { room: new Room(code, this.environment), token, giveBack: this.#quotas.take(client) });
    return { room: code, token };
  }

  find(code: string): Room {
    this.#endIdleRooms();
    const found = this.#rooms.get(code.trim().toUpperCase());
    if (!found)
      throw new RoomError(
        'no such room',
        'No room has that code. Check the code, or ask the presenter whether the room has ended.',
      );
    return found.room;
  }

  presentedBy(code: string, token: string | undefined): Room {
    const room = this.find(code);
    if (token !== this.#rooms.get(room.code)?.token)
      throw new RoomError('not the presenter', 'Only the browser that opened this room can do that.');
    return room;
  }

  end({ code, changes }: Room): void {
    this.#rooms.get(code)?.giveBack();
    this.#rooms.delete(code);
    for (const watched of Object.values(changes)) watched.announce();
  }

  close(): void {
    for (const { room } of this.#rooms.values()) this.end(room);
  }

  #endIdleRooms(): void {
    const now = this.environment.clock.now();
    for (const { room } of this.#rooms.values()) if (now - room.activeAt >= ROOM_LIMITS.idleMs) this.end(room);
  }
}
