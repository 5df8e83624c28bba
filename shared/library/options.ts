// Plain JavaScript has no compiler to catch a misspelt or missing option, and a wait of NaN fails far from its cause.
// So whatever takes a setting honours it or refuses it.

export interface Rule {
  /** Completes the sentence "It must be …". */
  readonly wants: string;
  holds(value: unknown): boolean;
}

export function numberRule(wants: string, holds: (value: number) => boolean): Rule {
  return { wants, holds: (value) => typeof value === 'number' && holds(value) };
}

export function objectWith(...methods: string[]): Rule {
  return {
    wants: `an object with ${methods.join(', ')}`,
    holds: (value) => methods.every((name) => typeof (value as Record<string, unknown>)?.[name] === 'function'),
  };
}

export function optional({ wants, holds }: Rule): Rule {
  return { wants, holds: (value) => value === undefined || holds(value) };
}

export const is = {
  duration: numberRule('a positive number of milliseconds', (ms) => ms > 0 && ms < Infinity),
  interval: numberRule('a positive number of milliseconds, or Infinity', (ms) => ms > 0),
  /** A time that may be 0 or Infinity. */
  span: numberRule('a number of milliseconds, 0 or more', (ms) => ms >= 0),
  amount: numberRule('a number, 0 or more', (amount) => amount >= 0),
  count: numberRule('a whole number of at least 1', (count) => count >= 1 && count === Math.floor(count)),
  share: numberRule('at least 0 and below 1', (share) => share >= 0 && share < 1),
  function: { wants: 'a function', holds: (value) => typeof value === 'function' },
  clock: objectWith('now', 'at'),
  signal: { ...objectWith('throwIfAborted', 'addEventListener'), wants: 'an AbortSignal' },
} satisfies Record<string, Rule>;

export function checkOption<T>(owner: string, name: string, value: T, { wants, holds }: Rule): T {
  if (holds(value)) return value;
  const shown =
    typeof value === 'string' ? JSON.stringify(value) : value === Object(value) ? `this ${typeof value}` : value;
  throw new RangeError(`${owner}: ${name} must be ${wants}, not ${String(shown)}`);
}

const anObject: Rule = { wants: 'an object', holds: (value) => typeof value === 'object' && value !== null };

/** `rules` names every option that there is. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: Record<keyof Options, Rule>,
): Options {
  for (const name in checkOption(owner, 'the options', options, anObject)) {
    if (Object.hasOwn(rules, name)) continue;
    throw new RangeError(`${owner}: the option name ${name} must be one of ${Object.keys(rules).join(', ')}`);
  }
  for (const name in rules) checkOption(owner, name, options[name], rules[name]);
  return options;
}
