import type { LogEntry } from './shapes/entry.ts';

/** The entries of one request are close together, so only the latest requests need be remembered. */
const MOST_OPEN = 50_000;

/** Joins the entries of one request, where a server writes several. */
export class OpenRequests {
  readonly #byId = new Map<string, LogEntry | 'complete'>();
  readonly #givenUp: LogEntry[] = [];

  /** Returns the whole entry once it has a status, and undefined before and after that. */
  add(id: string, part: LogEntry, hasStatus: (entry: LogEntry) => boolean): LogEntry | undefined {
    const before = this.#byId.get(id);
    // An id may come round again, as when a process restarts. Such a request has no status yet.
    if (before === 'complete' && hasStatus(part)) return undefined;
    const entry = {
      shape: part.shape,
      fields: new Map([...(typeof before === 'object' ? before.fields : []), ...part.fields]),
    };
    if (this.#byId.size >= 2 * MOST_OPEN) this.#forgetOldest();
    this.#byId.set(id, hasStatus(entry) ? 'complete' : entry);
    return hasStatus(entry) ? entry : undefined;
  }

  /** Those that never got a status. */
  get unfinished(): LogEntry[] {
    return [...this.#givenUp, ...[...this.#byId.values()].filter((entry) => entry !== 'complete')];
  }

  #forgetOldest(): void {
    for (const [id, entry] of this.#byId) {
      if (this.#byId.size <= MOST_OPEN) return;
      this.#byId.delete(id);
      if (entry !== 'complete') this.#givenUp.push(entry);
    }
  }
}
