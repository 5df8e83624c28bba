import { InputError } from '../../params/input-error.ts';
import type { Path } from './patch.ts';

/** Something in a scenario is wrong. The path leads to it, so that a file's reader can find its line. */
export class ScenarioError extends InputError {
  constructor(
    readonly path: Path,
    problem: string,
    /** The variant that has the error, if the base scenario is valid. */
    readonly variant?: string,
  ) {
    super(path.join('.') || 'The scenario', problem);
  }
}

export function valueAt(written: unknown, path: Path): unknown {
  return path.reduce<unknown>((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], written);
}

export function ensure(holds: unknown, path: Path, problem: string): void {
  if (!holds) throw new ScenarioError(path, problem);
}
