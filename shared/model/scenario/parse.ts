import type { z } from 'zod';
import { whereItBelongs } from './misplaced.ts';
import { isGroup, type Path } from './patch.ts';
import { ScenarioError, valueAt } from './scenario-error.ts';

/** Parses, or throws a ScenarioError for the fault that best explains the others. */
export function parsed<Schema extends z.ZodType>(schema: Schema, written: unknown): z.output<Schema> {
  const result = schema.safeParse(written);
  if (result.success) return result.data;
  throw errorFor(result.error.issues, written, []);
}

function errorFor(issues: z.core.$ZodIssue[], root: unknown, above: Path): ScenarioError {
  // A misspelt key also shows as a missing one.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  const path = [...above, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    const unknownKey = [...path, issue.keys[0] as string];
    return new ScenarioError(
      unknownKey,
      `is not a valid key in this place. ${whereItBelongs(unknownKey) ?? issue.message}`,
    );
  }
  // Each union is of a short form and a long one.
  if (issue.code === 'invalid_union')
    return errorFor(issue.errors[isGroup(valueAt(root, path)) ? 1 : 0] ?? [], root, path);
  // For example traffic.rps, where the name of the traffic was left out.
  const isNameless =
    path.length === 2 && path[0] === 'traffic' && issue.code === 'invalid_type' && whereItBelongs(path);
  return new ScenarioError(
    path,
    isNameless ? `needs the name of a kind of traffic above it. ${isNameless}` : issue.message,
  );
}
