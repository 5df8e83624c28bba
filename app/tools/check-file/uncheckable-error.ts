/** The module cannot be checked at all. */
export class UncheckableError extends Error {
  constructor(
    message: string,
    readonly place?: SourceLocation,
  ) {
    super(message);
  }
}

/** A line of the user's own code. */
export interface SourceLocation {
  line: number;
  /** Only if it is another file than the one that is being checked. */
  file?: string;
}

/** Finds the user's own line in a stack trace. */
export type Locate = (stack: string) => SourceLocation | undefined;

export function placeOf(error: unknown, locate: Locate): SourceLocation | undefined {
  return error instanceof Error ? locate(error.stack ?? '') : undefined;
}

export function describePlace({ line, file }: SourceLocation): string {
  return file ? `line ${line} of ${file}` : `line ${line}`;
}

const LONGEST_TEXT = 200;

/** Anything that a module throws, answers or prints, in a few words. */
export function describeValue(value: unknown): string {
  try {
    const isData = typeof value === 'string' || (typeof value === 'object' && !(value instanceof Error));
    const text = isData
      ? JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value)
      : String(value);
    return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  } catch {
    return 'an object';
  }
}

export function realIo(what: string, hasRedis = false): string {
  const andRedis = hasRedis ? ', ioredis, iovalkey or node-redis' : '';
  return `It uses real I/O (${what}), which virtual time cannot wait for. Get data only from the load function that it is given, and keep shared data in the store${andRedis}.`;
}
