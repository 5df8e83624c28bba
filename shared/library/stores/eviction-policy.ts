/** Chooses what a full store drops. A ticket is whatever the policy needs to find a key again without a search. */
export interface EvictionPolicy<Ticket = unknown> {
  add(key: string): Ticket;
  /** The key was read or overwritten. */
  touch(ticket: Ticket): void;
  remove(ticket: Ticket): void;
  /** The key to drop next. Asked only when there is one, and followed by its `remove`. */
  victim(): string;
}
