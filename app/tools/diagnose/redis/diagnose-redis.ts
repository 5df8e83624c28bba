import { quote } from '../../../../shared/params/input-error.ts';
import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { histogram, roundStep } from '../../../../shared/stats/histogram.ts';
import { percentile, share } from '../../../../shared/stats/numbers.ts';
import { type Finding, judged } from '../../verdict.ts';
import { runCommand, whenOf } from '../finding.ts';
import type { Survey } from './survey.ts';

const NEARLY_FULL = 0.8;

/** The sampled keys that expire within the fullest window. */
function fullest({ expiries }: Survey, windowMs: number): Survey['expiries'] {
  const sorted = expiries.toSorted((a, b) => a.inMs - b.inMs);
  let worst = { from: 0, to: 0 };
  let from = 0;
  for (const [at, { inMs }] of sorted.entries()) {
    while ((sorted[from]?.inMs ?? inMs) <= inMs - windowMs) from++;
    if (at + 1 - from > worst.to - worst.from) worst = { from, to: at + 1 };
  }
  return sorted.slice(worst.from, worst.to);
}

function memoryRisks({ info, withoutTtl, expiries }: Survey): { findings: Finding[]; advice: Finding[] } {
  const policy = info.maxmemory_policy ?? 'unknown';
  const fill = share(Number(info.used_memory), Number(info.maxmemory));
  const lasting = share(withoutTtl.length, withoutTtl.length + expiries.length);
  const lastingKeys = `${formatNumber(lasting * 100)}% of keys have no TTL`;
  const findings = [];
  const advice = [];

  if (policy === 'noeviction' || (policy.startsWith('volatile') && lasting >= 0.5)) {
    const risk = {
      mode: 'redis-eviction',
      summary: 'When it is full, this Redis will refuse writes.',
      evidence: `The policy is ${policy}, ${lastingKeys}, and ${formatNumber(fill * 100)}% of maxmemory is in use.`,
      fix: 'For a cache, set maxmemory-policy to allkeys-lru or allkeys-lfu.',
      command: 'stampede run redis-eviction',
    };
    if (fill >= NEARLY_FULL) findings.push(risk);
    else if (fill > 0) advice.push(risk);
  }
  if (Number(info.maxmemory) === 0) {
    advice.push({
      summary: 'It has no memory limit.',
      evidence: 'maxmemory is 0, so it can grow until the system kills it, and then comes back empty.',
      fix: 'Set maxmemory, with allkeys-lru or allkeys-lfu.',
    });
  }
  if (withoutTtl.length > 0) {
    advice.push({
      summary: 'Some keys never expire.',
      evidence: `${lastingKeys}, such as ${withoutTtl.slice(0, 3).map(quote).join(', ')}. A lost invalidation leaves one wrong for good.`,
      fix: 'Give every cached value a TTL.',
    });
  }
  return { findings, advice };
}

export function diagnoseRedis(survey: Survey) {
  const { expiries, withoutTtl, info, totalKeys, isComplete } = survey;
  const records = expiries.length + withoutTtl.length;
  const scale = isComplete ? 1 : totalKeys / Math.max(1, records);
  const { findings, advice } = memoryRisks(survey);

  const times = expiries.map(({ inMs }) => inMs);
  const spike = fullest(survey, 1000);
  const spikeKeys = Math.round(spike.length * scale);
  const spikeInMs = spike[0]?.inMs ?? 0;
  const perSecondIfEven = times.length / Math.max(1, percentile(times, 90) / 1000);
  // Jitter over half a minute is a plateau for a thousand keys, and still a wall for a million.
  const isSteep = spike.length >= times.length / 10 || spikeKeys >= 1000;
  if (spike.length >= 20 && spikeKeys >= 100 && spike.length >= 5 * perSecondIfEven && isSteep) {
    const finding = {
      mode: 'mass-expiry',
      summary: `mass-expiry: ${isComplete ? '' : 'about '}${plural(spikeKeys, 'key')} expire in one second, ${formatMs(spikeInMs)} from now.`,
      when: whenOf({ from: survey.startedAt + spikeInMs, to: survey.startedAt + spikeInMs + 1000 }),
      keys: spike.slice(0, 5).map(({ key }) => key),
      key_count: spikeKeys,
      evidence: `That is ${formatNumber(share(spike.length, times.length) * 100)}% of the keys with a TTL.`,
      fix: 'Add jitter to the TTLs of entries that are loaded together.',
      command: runCommand('mass-expiry', { keys: spikeKeys }),
    };
    findings.unshift(finding);
  } else {
    const minute = fullest(survey, 60_000);
    const inMs = minute[0]?.inMs ?? 0;
    if (minute.length >= Math.max(100, times.length / 2) && inMs >= 600_000) {
      advice.push({
        summary: 'Most keys expire within one minute.',
        evidence: `${plural(Math.round(minute.length * scale), 'key')} do, ${formatMs(inMs)} from now, at up to ${formatNumber(spikeKeys)} a second.`,
        fix: 'Unless the origin can take that rate, spread the TTLs further.',
      });
    }
  }

  const replicas = Number(info.connected_slaves ?? 0);
  if (info.role === 'master' && replicas === 0) {
    advice.push({
      summary: 'It has no replica.',
      evidence: 'If it restarts, the origin takes all the traffic until it has refilled.',
      fix: 'Add a replica, or make sure that the origin survives an empty cache.',
      command: 'stampede run cache-crash',
    });
  }

  const notes = [
    !isComplete &&
      `Only ${formatNumber(records)} of ${plural(totalKeys, 'key')} were sampled. Raise --max-keys for more.`,
    info.cluster_enabled === '1' && 'This is one node of a cluster. The others were not looked at.',
    survey.otherDatabases.length > 0 &&
      `There are also keys in ${survey.otherDatabases.join(', ')}. Name a database in the URL to look there.`,
  ];
  // A few far-off keys must not squeeze all the others into one bar, so the last bar takes the slowest 1%.
  const horizonMs = percentile(times, 99);
  const bins = histogram(
    times.map((ms) => Math.min(ms, horizonMs)),
    roundStep(horizonMs, 30),
  );
  const outcome = judged(findings, advice, 'Fine: no spike of expiries, and no refusal of writes in sight.');
  const nothingSeen = {
    verdict: 'inconclusive' as const,
    summary: 'This database has no keys, so their expiries could not be checked.',
  };
  return {
    ...outcome,
    ...(records === 0 && findings.length === 0 && nothingSeen),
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
    memory: { used_bytes: Number(info.used_memory), max_bytes: Number(info.maxmemory), policy: info.maxmemory_policy },
    replication: { role: info.role, replicas },
    notes: notes.filter((note) => note !== false),
  };
}
