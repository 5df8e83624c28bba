import { formatNumber } from '../../../../shared/stats/format.ts';
import { share } from '../../../../shared/stats/numbers.ts';
import type { Finding } from '../../findings/assessment.ts';
import type { Server } from './survey.ts';

const NEARLY_FULL = 0.8;

export const tellsOfMemory = ({ info }: Server) =>
  ['used_memory', 'maxmemory', 'maxmemory_policy'].every((name) => name in info);

export const fillOf = ({ info }: Server) => share(Number(info.used_memory ?? 0), Number(info.maxmemory ?? 0));

/** The risks in the servers' settings. `lasting` is the share of keys that have no TTL. */
export function serverRisks(servers: Server[], lasting: number): { findings: Finding[]; advice: Finding[] } {
  const findings = [];
  const advice = [];
  const where = (some: Server[]) => (servers.length > 1 ? ` (${some.map(({ address }) => address).join(', ')})` : '');
  const known = servers.filter(tellsOfMemory).sort((a, b) => fillOf(b) - fillOf(a));

  const refusing = known.find(
    ({ info: { maxmemory_policy: policy } }) =>
      policy === 'noeviction' || (policy?.startsWith('volatile') && lasting >= 0.5),
  );
  if (refusing) {
    const risk = {
      mode: 'redis-eviction',
      summary: `When it is full, this Redis will refuse writes${where([refusing])}.`,
      evidence: `The policy is ${refusing.info.maxmemory_policy}, ${formatNumber(lasting * 100)}% of keys have no TTL, and ${formatNumber(fillOf(refusing) * 100)}% of maxmemory is in use.`,
      fix: 'For a cache, set maxmemory-policy to allkeys-lru or allkeys-lfu.',
      command: 'stampede run redis-eviction',
    };
    if (fillOf(refusing) >= NEARLY_FULL) findings.push(risk);
    else if (fillOf(refusing) > 0) advice.push(risk);
  }

  const unlimited = known.filter(({ info }) => Number(info.maxmemory) === 0);
  if (unlimited.length > 0) {
    advice.push({
      summary: `It has no memory limit${where(unlimited)}.`,
      evidence: 'maxmemory is 0, so it can grow until the system kills it, and then comes back empty.',
      fix: 'Set maxmemory, with allkeys-lru or allkeys-lfu.',
    });
  }

  const alone = servers.filter(({ info }) => info.role === 'master' && info.connected_slaves === '0');
  if (alone.length > 0) {
    advice.push({
      summary: `It has no replica${where(alone)}.`,
      evidence: 'If it restarts, the origin takes all the traffic until it has refilled.',
      fix: 'Add a replica, or make sure that the origin survives an empty cache.',
      command: 'stampede run cache-crash',
    });
  }
  return { findings, advice };
}
