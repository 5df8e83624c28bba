/** Whom a piece of work is for. People behind one address, as under Docker Desktop, differ only in name. */
export interface Client {
  address: string;
  name: string;
}

/** The most that one client, one address and everyone together may hold. */
export type Ceilings = Record<'client' | 'address' | 'server', number>;

/** Divides something scarce, so that whoever takes all they can still leaves some for the next. */
export class Shares {
  readonly #held = new Map<string, number>();

  constructor(readonly ceilings: Ceilings) {}

  heldBy(client: Client, level: keyof Ceilings): number {
    return this.#held.get(accountOf(client, level)) ?? 0;
  }

  /** The ceiling that taking this much would pass, if any. */
  passedBy(client: Client, amount = 1): keyof Ceilings | undefined {
    return LEVELS.find((level) => this.heldBy(client, level) + amount > this.ceilings[level]);
  }

  /** Answers the function that gives it back. */
  take(client: Client, amount = 1): () => void {
    this.#add(client, amount);
    return () => this.#add(client, -amount);
  }

  #add(client: Client, amount: number): void {
    for (const level of LEVELS) {
      const held = this.heldBy(client, level) + amount;
      if (held > 0) this.#held.set(accountOf(client, level), held);
      else this.#held.delete(accountOf(client, level));
    }
  }
}

const LEVELS = ['client', 'address', 'server'] as const;

function accountOf({ address, name }: Client, level: keyof Ceilings): string {
  return level === 'server' ? '' : level === 'address' ? address : `${address} ${name}`;
}

/** Starts a sentence about a ceiling that was reached, such as "… 32 runs at a time". */
export const WHO_MAY_HAVE: Record<keyof Ceilings, string> = {
  client: 'One client may have',
  address: 'One address may have',
  server: 'The server takes',
};
