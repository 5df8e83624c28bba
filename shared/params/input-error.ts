import { closest, distance } from 'fastest-levenshtein';
import { and } from '../stats/format.ts';

/** Something the user typed is wrong. Each front end writes the parameter's name in its own way. */
export class InputError extends Error {
  override name = 'InputError';

  /** `problem` continues a sentence that starts with the parameter's name. */
  constructor(
    readonly parameter: string,
    readonly problem: string,
  ) {
    super(`${parameter} ${problem}`);
  }
}

/** User text for a message: quoted, short, and with no control character left to reach a terminal. */
export function quote(input: string): string {
  const shown = input.length > 60 ? `${input.slice(0, 60)}…` : input;
  return printable(JSON.stringify(shown));
}

export function printable(input: string): string {
  const spell = (character: string) => `\\u${(character.codePointAt(0) as number).toString(16).padStart(4, '0')}`;
  return input.replace(/[\p{Cc}\p{Bidi_Control}]/gu, spell);
}

/** Lists the known names, and suggests the nearest if `typed` looks like a typo of it. */
export function suggest(typed: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none to choose from.';
  const nearest = closest(typed, known);
  const isTypo = distance(typed, nearest) <= Math.max(2, nearest.length / 2);
  const question = isTypo ? `Did you mean ${nearest}?` : '';
  if (known.length === 1) return question || `The only choice is ${nearest}.`;
  return `${question} The choices are ${and.format(known)}.`.trimStart();
}
