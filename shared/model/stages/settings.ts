import { isDeepStrictEqual } from 'node:util';
import type { Host } from './request.ts';

/** A scenario's settings during a run. Each `change` event moves them on to the next phase. */
export class Settings<Scenario extends { phases: unknown[] }> {
  readonly #listeners = new Set<(scenario: Scenario) => void>();

  constructor(public current: Scenario) {}

  /** Whether no change is still to come. */
  get areFinal(): boolean {
    return this.current === this.current.phases.at(-1);
  }

  /** Listeners are told in the order in which they came, so a part hears after the parts behind it. */
  enter(phase: Scenario): void {
    if (phase === this.current) return;
    this.current = phase;
    for (const listener of this.#listeners) listener(phase);
  }

  /** With a host, it listens until that stops. */
  onChange(listener: (scenario: Scenario) => void, host?: Host): void {
    if (this.areFinal) return;
    this.#listeners.add(listener);
    host?.onStop.push(() => this.#listeners.delete(listener));
  }

  /** Holds what `make` makes of the selected settings. It is made anew only by a change that alters those. */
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
