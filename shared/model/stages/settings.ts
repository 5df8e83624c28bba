import { isDeepStrictEqual } from 'node:util';
import type { Host } from './request.ts';

/** A scenario's settings during a run. Each `change` event moves them on to the next phase. */
export class Settings<Scenario extends { phases: unknown[] }> {
  readonly #listeners = new Set<() => void>();

  constructor(public current: Scenario) {}

  /** Listeners are called in the order of registration, so a part is notified after the parts behind it. */
  enter(phase: Scenario): void {
    if (phase === this.current) return;
    this.current = phase;
    for (const listener of this.#listeners) listener();
  }

  /** With a host, the listener is removed when the host stops, and is delayed while the host is frozen. */
  onChange(listener: (scenario: Scenario) => void, host?: Host): void {
    if (this.current === this.current.phases.at(-1)) return;
    const tell = () => listener(this.current);
    const own = () => (host?.process ? host.process.whenRunning(tell) : tell());
    this.#listeners.add(own);
    host?.onStop.push(() => this.#listeners.delete(own));
  }

  /** A value derived from some of the settings. `make` runs again only when a change alters those settings. */
  derive<Selected, Made>(
    select: (scenario: Scenario) => Selected,
    make: (selected: Selected) => Made,
    host?: Host,
    isSame: (a: Selected, b: Selected) => boolean = isDeepStrictEqual,
  ): { readonly current: Made } {
    let selected = select(this.current);
    const made = { current: make(selected) };
    this.onChange((scenario) => {
      const before = selected;
      selected = select(scenario);
      if (!isSame(selected, before)) made.current = make(selected);
    }, host);
    return made;
  }
}

/** Whether any change alters the selected settings. */
export function varies<Scenario>(phases: Scenario[], select: (scenario: Scenario) => unknown): boolean {
  return phases.slice(1).some((phase) => !isDeepStrictEqual(select(phase), select(phases[0] as Scenario)));
}
