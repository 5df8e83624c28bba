import { quote } from '../../../../shared/params/input-error.ts';
import { formatDuration } from '../../../../shared/stats/duration.ts';
import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { histogram, roundStep } from '../../../../shared/stats/histogram.ts';
import { percentile, share } from '../../../../shared/stats/numbers.ts';
import { assessmentOf, withDoubt } from '../../findings/assessment.ts';
import { whenOf } from '../incident/times.ts';
import { fillOf, serverRisks, tellsOfMemory } from './server-risks.ts';
import type { Survey } from './survey.ts';

/** Keys that go sooner, such as a rate limiter's, always look like a spike. */
const SHORT_LIVED_MS = 10_000;

/** The sampled keys that expire within the fullest window. */
function fullest({ expiries }: Survey, windowMs: number): Survey['expiries'] {
  const sorted = expiries.filter(({ inMs }) => inMs >= SHORT_LIVED_MS).sort((a, b) => a.inMs - b.inMs);
  let worst = { from: 0, to: 0 };
  let from = 0;
  for (const [at, { inMs }] of sorted.entries()) {
    while ((sorted[from]?.inMs ?? inMs) <= inMs - windowMs) from++;
    if (at + 1 - from > worst.to - worst.from) worst = { from, to: at + 1 };
  }
  return sorted.slice(worst.from, worst.to);
}

/** The reasons why the survey is too incomplete for a pass. */
function doubtOf(
  { servers, unseen, forbidden, totalKeys, keysElsewhere }: Survey,
  records: number,
): string | undefined {
  const doubts = [
    ...unseen,
    !servers.every(tellsOfMemory) && 'Its memory could not be checked: INFO is not allowed, or lacks maxmemory.',
    keysElsewhere > totalKeys && 'Most of its keys are in other databases. Name one in the URL.',
    records === 0 &&
      `${forbidden > 0 ? 'This user may read none of its keys' : 'This database has no keys'}, so their expiries could not be checked.`,
  ];
  return doubts.filter(Boolean).join(' ') || undefined;
}

export function diagnoseRedis(survey: Survey) {
  const { expiries, withoutTtl, servers, totalKeys, isComplete, forbidden } = survey;
  const records = expiries.length + withoutTtl.length;
  const scale = isComplete ? 1 : totalKeys / Math.max(1, records + forbidden);
  const lasting = share(withoutTtl.length, records);
  const { findings, advice } = serverRisks(servers, lasting);
  if (withoutTtl.length > 0) {
    advice.push({
      summary: 'Some keys never expire.',
      evidence: `${formatNumber(lasting * 100)}% of keys have no TTL, such as ${withoutTtl.slice(0, 3).map(quote).join(', ')}. If an invalidation is lost, such a key stays wrong for ever.`,
      fix: 'Give every cached value a TTL.',
    });
  }

  const times = expiries.map(({ inMs }) => inMs);
  const spike = fullest(survey, 1000);
  const spikeKeys = Math.round(spike.length * scale);
  const spikeInMs = spike[0]?.inMs ?? 0;
  const perSecondIfEven = times.length / Math.max(1, percentile(times, 90) / 1000);
  // Half a minute of jitter is enough for a thousand keys, but not for a million.
  const isSteep = spike.length >= times.length / 10 || spikeKeys >= 1000;
  if (spike.length >= 20 && spikeKeys >= 100 && spike.length >= 5 * perSecondIfEven && isSteep) {
    const finding = {
      mode: 'mass-expiry',
      summary: `mass-expiry: ${isComplete ? '' : 'about '}${plural(spikeKeys, 'key')} expire in one second, ${formatDuration(spikeInMs)} from now.`,
      when: whenOf({ from: survey.startedAt + spikeInMs, to: survey.startedAt + spikeInMs + 1000 }),
      keys: spike.slice(0, 5).map(({ key }) => key),
      key_count: spikeKeys,
      evidence: `That is ${formatNumber(share(spike.length, times.length) * 100)}% of the keys with a TTL.`,
      fix: 'Add jitter to the TTLs of entries that are loaded together.',
      command: `stampede run mass-expiry --keys ${Math.min(spikeKeys, 200_000)}`,
    };
    findings.unshift(finding);
  } else {
    const minute = fullest(survey, 60_000);
    const inMs = minute[0]?.inMs ?? 0;
    if (minute.length >= Math.max(100, times.length / 2) && inMs >= 600_000) {
      advice.push({
        summary: 'Most keys expire within one minute.',
        evidence: `${plural(Math.round(minute.length * scale), 'key')} expire ${formatDuration(inMs)} from now, at up to ${formatNumber(spikeKeys)} a second.`,
        fix: 'Unless the origin can take that rate, spread the TTLs further.',
      });
    }
  }

  const notes = [
    !isComplete &&
      `Only ${formatNumber(records)} of ${plural(totalKeys, 'key')} were sampled. Raise --max-keys to sample more.`,
    servers.length > 1 &&
      `This is a Redis Cluster, and ${servers.length} of its primaries were checked. The memory use and role shown are for the fullest one.`,
    forbidden > 0 && `${plural(forbidden, 'key')} could not be seen, since this user may not read them.`,
    survey.otherDatabases.length > 0 &&
      `There are also keys in ${survey.otherDatabases.join(', ')}. Name a database in the URL to look there.`,
  ];
  // A few far-off keys must not squeeze all the others into one bar, so the last bar takes the slowest 1%.
  const horizonMs = percentile(times, 99);
  const bins = histogram(
    times.map((ms) => Math.min(ms, horizonMs)),
    roundStep(horizonMs, 30),
  );
  const among = forbidden > 0 ? ` among the ${plural(records, 'key')} that this user may read` : '';
  const outcome = assessmentOf(
    findings.map((finding) => ({ ...finding, certainty: 'shown' as const })),
    advice,
    `There is no spike of expiries${among}, and Redis is not about to refuse writes.`,
  );
  const [fullestServer] = servers.toSorted((a, b) => fillOf(b) - fillOf(a));
  const info = fullestServer?.info ?? {};
  return {
    ...withDoubt(outcome, doubtOf(survey, records)),
    servers: servers.map(({ address }) => address),
    keys_forbidden: forbidden,
    records,
    skipped: survey.vanished,
    total_keys: totalKeys,
    keys_without_ttl: withoutTtl.length,
    expiry_histogram: bins.map(({ from, to, count }, at) => ({
      from_ms: from,
      to_ms: at === bins.length - 1 ? Math.max(to, percentile(times, 100)) : to,
      count,
    })),
    worst_spike: { in_ms: spikeInMs, keys: spikeKeys },
    memory:
      fullestServer && tellsOfMemory(fullestServer)
        ? { used_bytes: Number(info.used_memory), max_bytes: Number(info.maxmemory), policy: info.maxmemory_policy }
        : null,
    replication: info.role ? { role: info.role, replicas: Number(info.connected_slaves ?? 0) } : null,
    notes: notes.filter((note) => note !== false),
  };
}
