/** A value for the scenario file, and its comment: how it was estimated, or that it is a guess. */
export interface Figure<T = number> {
  value: T;
  written: string;
  how: string;
}

export const guess = (why: string) => `A GUESS: ${why}`;

export const isGuess = ({ how }: Figure<unknown>) => how.startsWith(guess(''));

/** More digits would claim more than a log can tell. */
export const rounded = (value: number) => Number(value.toPrecision(value < 10 ? 2 : 3));

export function time(ms: number, how: string): Figure {
  const value = Math.max(0.1, rounded(ms));
  return { value, written: value >= 1000 ? `${value / 1000}s` : `${value}ms`, how };
}

export const plain = <T>(value: T, how: string): Figure<T> => ({ value, written: String(value), how });
