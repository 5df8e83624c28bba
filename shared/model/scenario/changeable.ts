import { isDeepStrictEqual } from 'node:util';
import { and } from '../../stats/format.ts';
import { STAGES } from '../stages/index.ts';
import { isGroup, type Path } from './patch.ts';
import { ScenarioError } from './scenario-error.ts';

const CHANGEABLE = STAGES.flatMap(({ changeable = [] }) => changeable.map((key) => key.split('.')));

const agree = (pattern: string[], path: Path) =>
  pattern.slice(0, path.length).every((step, at) => step === '*' || step === path[at]);

/** Whether a change may set this key, and so everything under it. */
export const isChangeable = (path: Path) => CHANGEABLE.some((key) => key.length <= path.length && agree(key, path));

/** The keys directly under `group` that are changeable, or have a changeable key under them. */
export const changeableIn = (group: Path) => [
  ...new Set(CHANGEABLE.filter((key) => agree(key, group)).flatMap((key) => key[group.length] ?? [])),
];

/** Throws for the first key that differs but cannot change during a run. */
export function checkOnlyChangeable(before: unknown, after: unknown, path: Path = []): void {
  if (isChangeable(path) || isDeepStrictEqual(before, after)) return;
  if (changeableIn(path).length === 0) {
    const group = path.slice(0, -1);
    const where = group.length > 0 ? `Under ${group.join('.')}, a change can set` : 'A change can set keys under';
    throw new ScenarioError(path, `cannot change during a run. ${where} ${and.format(changeableIn(group))}.`);
  }
  if (!isGroup(before) || !isGroup(after))
    throw new ScenarioError(
      path,
      'cannot be added or removed during a run. To compare the system with and without it, use a variant.',
    );
  for (const key of Object.keys({ ...before, ...after })) checkOnlyChangeable(before[key], after[key], [...path, key]);
}
