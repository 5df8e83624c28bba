import { formatNumber } from '../../shared/stats/format.ts';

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

  hasRoomFor(client: Client): boolean {
    return this.#fullLevel(client, 1) === undefined;
  }

  /** Why the client cannot have this much more, if it cannot. `what` follows a number, as in "32 runs at a time". */
  refusal(client: Client, what: string, amount = 1): string | undefined {
    const level = this.#fullLevel(client, amount);
    if (!level) return undefined;
    const hint =
      level === 'client' && !client.name ? ' People who share an address each get a share with lab=NAME.' : '';
    return `${WHO_MAY_HAVE[level]} ${formatNumber(this.ceilings[level])} ${what}.${hint}`;
  }

  /** Answers the function that gives it back. */
  take(client: Client, amount = 1): () => void {
    this.#add(client, amount);
    return () => this.#add(client, -amount);
  }

  #fullLevel(client: Client, amount: number): keyof Ceilings | undefined {
    return LEVELS.find((level) => this.heldBy(client, level) + amount > this.ceilings[level]);
  }

  #add(client: Client, amount: number): void {
    for (const level of LEVELS) {
      const held = this.heldBy(client, level) + amount;
      if (held > 0) this.#held.set(accountOf(client, level), held);
      else this.#held.delete(accountOf(client, level));
    }
  }
}

export const keyOf = ({ address, name }: Client) => `${address} ${name}`;

const LEVELS = ['client', 'address', 'server'] as const;
const WHO_MAY_HAVE = { client: 'One client may have', address: 'One address may have', server: 'The server takes' };

function accountOf(client: Client, level: keyof Ceilings): string {
  return level === 'server' ? '' : level === 'address' ? client.address : keyOf(client);
}
