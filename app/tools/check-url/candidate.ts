import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { CannotRunError } from '../../../shared/system/cannot-run.ts';
import { type HttpReply, httpGet, jsonOf, NoAnswerError, serverOf, whatIsWrong } from '../io/http-client.ts';

/** The implementation did not do what the contract says. The message is the evidence. */
export class ContractViolation extends Error {}

/** The check does not apply to it. The message says why. */
export class NotTried extends Error {}

/** A reply does not even have the right format, so the check's usual fix does not apply. */
export class Malformed extends ContractViolation {}

export function expectThat(holds: boolean, evidence: string): asserts holds {
  if (!holds) throw new ContractViolation(evidence);
}

// Only the fields that a check reads are required, and only by the checks that read them.
const count = z.number();
const burstReply = z.object({
  origin_computations: count,
  stampede_depth: count,
  coalesced_waiters: count.optional(),
  cache_hits: count.optional(),
  served_stale: count.optional(),
});
const entry = z.looseObject({});
// PHP writes an empty map as [].
const stateReply = z.object({ entries: z.union([z.record(z.string(), entry), z.tuple([]).transform(() => ({}))]) });

export type Burst = z.output<typeof burstReply>;
type Query = Record<string, string | number>;

const COST = 60;
/** Three times what the biggest burst takes if its callers compute in turn. */
const ANSWER_MS = 10_000;

export const freshKey = () => `check-${randomBytes(4).toString('hex')}`;

/** Somebody's implementation of the contract. */
export class Candidate {
  private constructor(readonly base: string) {}

  /** Its routes may stand under /13 or at the top. */
  static async at(address: string): Promise<Candidate> {
    const server = serverOf(address);
    for (const route of ['health', 'cache/state']) {
      for (const base of [`${server}/13`, server]) {
        const { status, body } = await httpGet(`${base}/${route}`, 10_000);
        if (status === 200 && jsonOf(body) !== undefined) return new Candidate(base);
      }
    }
    throw new CannotRunError(
      `${server} answers, but with no JSON at /13/health or /13/cache/state. Is that the right address?`,
    );
  }

  async send(route: string, query: Query = {}): Promise<HttpReply> {
    const search = new URLSearchParams(
      Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]),
    );
    return httpGet(`${this.base}/${route}${search.size > 0 ? '?' : ''}${search}`, ANSWER_MS).catch((error: Error) => {
      const message = `${route}: ${error.message}`;
      throw error instanceof NoAnswerError ? new NoAnswerError(message) : new Malformed(message);
    });
  }

  async read<S extends z.ZodType>(route: string, schema: S, query?: Query): Promise<z.output<S>> {
    const { status, body } = await this.send(route, query);
    if (status !== 200) throw new Malformed(`${route} answered HTTP ${status}.`);
    if (jsonOf(body) === undefined) throw new Malformed(`${route} did not answer with JSON.`);
    const reply = schema.safeParse(jsonOf(body));
    if (!reply.success) throw new Malformed(`In the reply of ${route}, ${whatIsWrong(reply.error)}.`);
    return reply.data;
  }

  burst(variant: 'naive' | 'singleflight', key: string, concurrency: number, more: Query = {}): Promise<Burst> {
    return this.read(`cache-${variant}`, burstReply, { key, concurrency, cost: COST, ...more });
  }

  async entries(): Promise<Record<string, Record<string, unknown>>> {
    return (await this.read('cache/state', stateReply)).entries;
  }

  async reset(query?: Query): Promise<void> {
    await this.read('reset-lab', z.unknown(), query);
  }
}
