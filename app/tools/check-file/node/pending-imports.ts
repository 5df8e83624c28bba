const LONGEST_WAIT_SECONDS = 2;

const openPorts = () => process.getActiveResourcesInfo().filter((name) => name === 'MessagePort').length;

/**
 * An `import()` during a trial takes real time, and must take no virtual time. While it runs, it holds a port open to
 * the thread of the module hooks. Make this before the clocks are virtual.
 */
export class PendingImports {
  readonly #real = { setImmediate, uptime: process.uptime };
  #usualPorts = Infinity;

  /** Resolves once every promise callback has run, and every import has ended. */
  async idle(): Promise<void> {
    const { setImmediate, uptime } = this.#real;
    const giveUpAt = uptime() + LONGEST_WAIT_SECONDS;
    do {
      await new Promise((resolve) => setImmediate(resolve));
      // The port is the module's own.
      if (uptime() > giveUpAt) this.#usualPorts = Math.max(this.#usualPorts, openPorts());
    } while (openPorts() > this.#usualPorts);
  }

  /** For the import of the module itself, which may be waiting for virtual time. */
  async apart<T>(work: () => Promise<T>): Promise<T> {
    this.#usualPorts = Infinity;
    const imported = await work();
    this.#usualPorts = openPorts();
    return imported;
  }
}
