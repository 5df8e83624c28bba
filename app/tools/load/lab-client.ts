import { z } from 'zod';
import { CannotRunError } from '../../../shared/system/cannot-run.ts';
import { storeHealth } from '../../lab/schemas.ts';
import { httpGet, jsonOf, serverOf, whatIsWrong } from '../io/http-client.ts';

/** One lab on one server. */
export class LabClient {
  readonly server: string;

  constructor(
    address: string,
    private readonly lab: string,
  ) {
    this.server = serverOf(address);
  }

  url(route: string, params: Record<string, string> = {}): string {
    return `${this.server}/13/${route}?${new URLSearchParams({ ...params, lab: this.lab })}`;
  }

  async get<S extends z.ZodType>(route: string, schema: S): Promise<z.output<S>> {
    const response = await httpGet(this.url(route), 10_000);
    const reply = schema.safeParse(jsonOf(response.body));
    if (response.status === 200 && reply.success) return reply.data;
    const problem = reply.error && response.status === 200 ? whatIsWrong(reply.error) : `HTTP ${response.status}`;
    throw new CannotRunError(
      `${this.server}/13/${route} did not answer as \`stampede serve\` does: ${problem}. Check that the URL is that of a running lab.`,
    );
  }
}

export async function serversWithoutRedis(addresses: string[]): Promise<string[]> {
  const clients = addresses.map((address) => new LabClient(address, 'load'));
  const healths = await Promise.all(clients.map((client) => client.get('health', z.object({ store: storeHealth }))));
  const shares = healths.map(({ store }) => store.kind === 'redis' && store.state === 'up');
  return clients.filter((_, index) => !shares[index]).map((client) => client.server);
}
