import { StoreAddressError, StoreUnavailableError } from '../../shared/library/stores/errors.ts';
import { ScenarioTextError } from '../../shared/model/scenario/scenario-text.ts';
import { InputError, printable } from '../../shared/params/input-error.ts';
import { CannotRunError } from '../../shared/system/cannot-run.ts';
import { flagOf } from '../tools/io/command-line.ts';

/** Prints one line for an error that the user can fix, and the whole stack for a bug in the lab. */
export function reportError(error: unknown): void {
  if (error instanceof InputError) console.error(printable(`error: ${flagOf(error.parameter)} ${error.problem}`));
  else if (
    error instanceof CannotRunError ||
    error instanceof ScenarioTextError ||
    error instanceof StoreUnavailableError ||
    error instanceof StoreAddressError
  )
    console.error(printable(`error: ${error.message}`));
  else console.error(error);
}
