import { plural } from '../../stats/format.ts';
import { wholeOrUnlimited } from '../scenario/values.ts';
import { isLastCapacity, type OriginScenario } from './origin/capacity.ts';
import type { Database } from './origin/database.ts';
import { origin } from './origin/stage.ts';
import { describeOwnership } from './ownership.ts';
import { gaugeIn } from './request.ts';
import { Slots } from './slots.ts';
import type { Stage } from './stage.ts';

export const poolKeys = {
  pool: wholeOrUnlimited(1, 1_000_000)
    .prefault('unlimited')
    .describe("The size of each replica's connection pool for the origin. Further calls queue."),
};

/** Each replica's own connections to the origin. */
export const pool: Stage<OriginScenario> = {
  name: 'pool',
  isIn: ({ app }) => app.pool < Infinity,
  changeable: ['app.pool'],
  assumptions: ({ app }) => describeOwnership(app.replicas, 'replica', { 'connection pool': true }),
  facts: ({ app }) => [`${plural(app.pool, 'connection')} each`],
  build(_scenario, { experiment, settings, footprint, partOf }) {
    const database = partOf(origin) as Database;
    const { backlog } = database;
    const queued = experiment.boundedCounter("calls to the replicas' pools", footprint.mostQueuedCalls);
    const limitsOf = (phase: OriginScenario) => ({
      pool: phase.app.pool,
      cores: phase.origin.cores,
      // A rejected call frees its connection at once, so with an origin that rejects, a queued call's start cannot be predicted.
      endsAt: isLastCapacity(phase) && !database.mayRefuse ? experiment.endsAt : Infinity,
    });
    const limits = settings.derive(limitsOf, (current) => current);
    return {
      connect(host, connectNext) {
        const next = connectNext(host);
        const waiting = gaugeIn(host, experiment.gauge('connection'));
        const slots = new Slots(host.clock, { ...limits.current, queued, waiting });
        settings.onChange(() => slots.change(limits.current), host);
        let queuedMs = 0;
        const addWork = (workMs: number) => {
          queuedMs += workMs;
          backlog.addWork(workMs);
        };
        // What waited for the connections of a killed replica will never reach the origin.
        host.onStop.push(({ isKilled }) => isKilled && addWork(-queuedMs));
        return ({ flow, key, workerWaitMs, onUnanswerable }) => {
          const call = { costMs: flow.nextCostMs(), askedAt: host.clock.now() };
          const workMs = backlog.leastWorkMs(call.costMs);
          addWork(workMs);
          const start = () => {
            const answer = next({ flow, key, workerWaitMs, call, onUnanswerable });
            addWork(-workMs);
            return answer;
          };
          return slots.run(workMs, start, onUnanswerable);
        };
      },
      bottleneck({ app, origin: { pool, cores = Infinity } }) {
        const connections = app.replicas * app.pool;
        // With as many connections as cores, more of them would not help.
        return backlog.hasFallenBehind && connections < Math.min(pool, cores)
          ? `the replicas' ${plural(connections, 'connection')} to the origin could not keep up`
          : undefined;
      },
    };
  },
};
