export interface KeyspaceEntry {
  readonly value: unknown;
  readonly expiresAt: number;
}

export type Change = 'created' | 'replaced' | 'deleted' | 'expired';

/** The keys that all instances share, whether they reach them through Redis or through the store. */
export class Keyspace {
  readonly #entries = new Map<string, KeyspaceEntry>();
  readonly listeners = new Set<(key: string, change: Change) => void>();

  constructor(readonly now: () => number) {}

  /** An entry is found to have expired only when someone looks. */
  get(key: string): KeyspaceEntry | undefined {
    const entry = this.#entries.get(key);
    if (!entry || this.now() < entry.expiresAt) return entry;
    this.#entries.delete(key);
    this.#tell(key, 'expired');
    return undefined;
  }

  set(key: string, value: unknown, expiresAt: number): void {
    const change = this.get(key) ? 'replaced' : 'created';
    this.#entries.set(key, { value, expiresAt });
    this.#tell(key, change);
  }

  delete(key: string): boolean {
    if (!this.get(key)) return false;
    this.#entries.delete(key);
    this.#tell(key, 'deleted');
    return true;
  }

  entries(): [key: string, entry: KeyspaceEntry][] {
    return [...this.#entries].filter(([key]) => this.get(key));
  }

  #tell(key: string, change: Change): void {
    for (const listener of this.listeners) listener(key, change);
  }
}
