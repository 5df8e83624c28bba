import { CannotRunError } from '../../shared/system/cannot-run.ts';

/** For the commands that take another kind of file. `needed` says which. */
export function refuseScenarioFile(name: string, needed: string): void {
  if (name.includes('://') || !/\.ya?ml$/i.test(name)) return;
  throw new CannotRunError(
    `"${name}" looks like a scenario file, and this command needs ${needed}. For a scenario, use stampede run or stampede advise.`,
  );
}
