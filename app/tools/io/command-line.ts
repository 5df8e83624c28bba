export function flagOf(parameter: string): string {
  return `--${parameter.replaceAll('_', '-')}`;
}

/** One word for a POSIX shell. Single quotes keep everything as text, except a single quote. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
