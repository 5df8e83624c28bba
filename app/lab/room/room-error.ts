export class RoomError extends Error {
  override name = 'RoomError';

  constructor(
    readonly reason: 'no such room' | 'not the presenter' | 'not now',
    message: string,
  ) {
    super(message);
  }
}
