import { formatNumber } from '../../shared/stats/format.ts';

/** Who a piece of work is for. People behind one address, as under Docker Desktop, differ only in name. */
export interface Client {
  address: string;
  name: string;
}

/** The most that one client, one address and everyone together may hold. */
export type QuotaLimits = Record<'client' | 'address' | 'server', number>;

/** Quotas on a scarce resource, so that a client that takes all it can still leaves some for the others. */
export class Quotas {
  readonly #held = new Map<string, number>();

  constructor(readonly limits: QuotaLimits) {}

  heldBy(client: Client, level: keyof QuotaLimits): number {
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
      level === 'client' && !client.name
        ? ' People who share an address can each get their own quota by adding lab=NAME.'
        : '';
    return `${WHO_MAY_HAVE[level]} ${formatNumber(this.limits[level])} ${what}.${hint}`;
  }

  /** Returns the function that releases what was taken. */
  take(client: Client, amount = 1): () => void {
    this.#add(client, amount);
    return () => this.#add(client, -amount);
  }

  #fullLevel(client: Client, amount: number): keyof QuotaLimits | undefined {
    return LEVELS.find((level) => this.heldBy(client, level) + amount > this.limits[level]);
  }

  #add(client: Client, amount: number): void {
    for (const level of LEVELS) {
      const held = this.heldBy(client, level) + amount;
      if (held > 0) this.#held.set(accountOf(client, level), held);
      else this.#held.delete(accountOf(client, level));
    }
  }
}

export const clientKeyOf = ({ address, name }: Client) => `${address} ${name}`;

const LEVELS = ['client', 'address', 'server'] as const;
const WHO_MAY_HAVE = {
  client: 'One client may have at most',
  address: 'One address may have at most',
  server: 'The server allows at most',
};

function accountOf(client: Client, level: keyof QuotaLimits): string {
  return level === 'server' ? '' : level === 'address' ? client.address : clientKeyOf(client);
}
