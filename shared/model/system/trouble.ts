import { formatMs, plural } from '../../stats/format.ts';
import { SimulatedServer } from './cache-server.ts';
import type { Flow } from './flow.ts';
import type { System } from './system.ts';

/** Below this share of successes, a traffic has in effect been shut out. */
const STARVED = 0.05;

const unservedOf = ({ tally }: Flow) => tally.requests - tally.endings.succeeded;

export function starvedFlows({ flows }: System): string[] {
  return flows.filter(({ tally }) => (tally.successRate ?? 1) < STARVED).map(({ name }) => name);
}

/** Why requests went unserved, as the end of a sentence that starts with "because". Undefined if none did. */
export function troubleOf({ flows, scenario, shared, database }: System): string | undefined {
  const { app, origin, duration } = scenario;
  const worst = flows.reduce((a, b) => (unservedOf(b) > unservedOf(a) ? b : a));
  if (unservedOf(worst) === 0) return undefined;
  const { cost, timeout = Infinity, delay = 0, workers } = worst.settings;

  const patienceMs = Math.min(timeout, app.timeout ?? Infinity);
  const tooSlow = cost.mean >= patienceMs;
  if (tooSlow) return `a call takes ${formatMs(cost.mean)}, and its caller waits only ${formatMs(patienceMs)}`;
  if (timeout === Infinity && (delay || workers) && !database.hasFallenBehind)
    return `the run ended before their turn came`;
  if (shared?.connections?.refused) return 'the shared cache ran out of connections';
  const commands = shared?.server instanceof SimulatedServer ? Math.max(...shared.server.commands) : 0;
  if ((1000 * commands) / duration > (shared?.tier.settings.node_rps ?? Infinity))
    return 'a node of the shared cache was sent more than it can serve';
  if (database.hasFallenBehind) {
    return app.replicas * app.pool < origin.pool
      ? `the replicas' ${plural(app.replicas * app.pool, 'connection')} to the origin could not keep up`
      : `the origin's ${plural(origin.pool, 'connection')} could not keep up`;
  }
  const { failed } = worst.tally.endings;
  return failed < unservedOf(worst) - failed
    ? 'they were refused, to spare the origin'
    : 'their answers did not come in time';
}
