import { serializeDuration } from '../../../../shared/stats/duration.ts';

/** A value for the scenario file, and its comment: how it was estimated, or that it is a guess. */
export interface Estimate<T = number> {
  value: T;
  written: string;
  how: string;
  /** The log shows the value directly, so it is not the one to correct when a simulation disagrees. */
  isMeasured?: boolean;
}

export const guess = (why: string) => `A GUESS: ${why}`;

export const isGuess = ({ how }: Estimate<unknown>) => how.startsWith(guess(''));

/** More digits would claim more than a log can tell. */
export const rounded = (value: number) => Number(value.toPrecision(value < 10 ? 2 : 3));

export function durationEstimate(ms: number, how: string): Estimate {
  const value = Math.max(0.1, rounded(ms));
  return { value, written: serializeDuration(value), how };
}

export const measuredDuration = (ms: number, how: string): Estimate => ({
  ...durationEstimate(ms, how),
  isMeasured: true,
});

export const plainEstimate = <T>(value: T, how: string): Estimate<T> => ({ value, written: String(value), how });

/** Keys of a scenario file. A key that is false or undefined is left out, and "#" is a comment on the whole group. */
export interface Group {
  [key: string]: Group | Estimate<unknown> | string | false | undefined;
}

const isFigure = (member: Group | Estimate<unknown>): member is Estimate<unknown> => typeof member.written === 'string';

const membersOf = (group: Group) =>
  Object.entries(group).flatMap(([key, member]) => (typeof member === 'object' ? [[key, member] as const] : []));

/** Each figure, by its key as --set takes it. */
export function figuresIn(group: Group, prefix = ''): [key: string, figure: Estimate<unknown>][] {
  return membersOf(group).flatMap(([key, member]) =>
    isFigure(member) ? [[prefix + key, member]] : figuresIn(member, `${prefix}${key}.`),
  );
}

/** As lines of YAML. */
export function linesOf(group: Group, indent = ''): string[] {
  return membersOf(group).flatMap(([key, member]) => {
    if (isFigure(member)) return [`${indent}${key}: ${member.written} # ${member.how}`];
    const inner = linesOf(member, `${indent}  `);
    return inner.length > 0
      ? [...(member['#'] ? [`${indent}# ${member['#']}`] : []), `${indent}${key}:`, ...inner]
      : [];
  });
}
