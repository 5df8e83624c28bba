interface Write {
  done: Promise<void>;
  isUpload: boolean;
  /** The key's next write, if one began before this one ended. */
  successor?: Write;
}

/**
 * Keeps each key's calls in order although a write can take several trips: a big value goes in pieces, and a script
 * that came late is sent again. A write that a later one has overtaken stops, and ends when that one does.
 */
export class PendingWrites {
  readonly #newest = new Map<string, Write>();

  keys(): string[] {
    return [...this.#newest.keys()];
  }

  /** `send` returns false if it stopped because it was overtaken. */
  run(key: string, isUpload: boolean, send: (isOvertaken: () => boolean) => Promise<boolean>): Promise<void> {
    const write: Write = { done: Promise.resolve(), isUpload };
    const earlier = this.#newest.get(key);
    if (earlier) earlier.successor = write;
    this.#newest.set(key, write);
    write.done = send(() => write.successor !== undefined)
      .then((isWritten) => (isWritten ? undefined : write.successor?.done))
      .finally(() => this.#newest.get(key) === write && this.#newest.delete(key));
    return write.done;
  }

  /** The upload that a read of the key must wait for, so as not to overtake it. */
  uploadOf(key: string): Promise<void> | undefined {
    const write = this.#newest.get(key);
    return write?.isUpload ? write.done : undefined;
  }
}
