import { after, sleep } from '../../../library/time/clock.ts';
import { formatDuration } from '../../../stats/duration.ts';
import { formatNumber, plural } from '../../../stats/format.ts';
import { phaseAt, replicasHitBy } from '../../scenario/events.ts';
import { oneOf, type Parsed, wholeNumber } from '../../scenario/values.ts';
import { type BaseScenario, during, type Stage } from '../stage.ts';
import { Fleet } from './fleet.ts';

export const replicaKeys = {
  replicas: wholeNumber(1, 1000).prefault(1).describe('How many instances of the application there are.'),
  balance: oneOf('random', 'round-robin')
    .prefault('random')
    .describe('How the load balancer picks a replica for each attempt.'),
};

const mayFail = ({ events }: BaseScenario) =>
  events.some((event) => event.target === 'replica' && event.do !== 'deploy');

type Scenario = BaseScenario & { app: Parsed<typeof replicaKeys> };

const shapeOf = ({ app }: Scenario) => ({ size: app.replicas, isRoundRobin: app.balance === 'round-robin' });
const named = (count: number) => (count === 1 ? 'replica' : plural(count, 'replica'));

/** Sends each attempt to one replica, which has its own copy of the stages behind this one. */
export const replicas: Stage<Scenario, Fleet> = {
  name: 'replica',
  isIn: () => true,
  changeable: ['app.replicas', 'app.balance'],
  footprint: (scenario) => ({ holdsRequests: mayFail(scenario) }),
  assumptions: (scenario) =>
    scenario.events
      .filter(({ target }) => target === 'replica')
      .flatMap((event) => {
        const size = phaseAt(scenario, event.at).app.replicas;
        const count = replicasHitBy(event, size);
        const theEvent = `${event.do} at ${formatDuration(event.at)}`;
        const batch = Math.min(event.batch ?? count, count);
        return [
          event.share !== undefined && `The ${theEvent} affects ${formatNumber(count)} of ${plural(size, 'replica')}.`,
          event.do === 'deploy' &&
            event.for &&
            `The ${theEvent} takes each batch of ${plural(batch, 'replica')} out of service for ${formatDuration(event.for)}.`,
        ];
      }),
  boxes: ({ app }) => [{ title: plural(app.replicas, 'replica'), keys: 'app', facts: [] }],
  events: {
    crash(fleet, event, experiment) {
      const places = fleet.firstCallers(replicasHitBy(event, fleet.shape.size)).map(({ place }) => place);
      if (places.length === 0) return;
      for (const place of places) fleet.takeDown(place, { isKilled: true });
      const who = named(places.length);
      return during(experiment, event, [`${who} killed`, `${who} back`], () => {
        for (const place of places) fleet.bringBack(place);
      });
    },
    stall(fleet, event, experiment) {
      const hosts = fleet.firstCallers(replicasHitBy(event, fleet.shape.size));
      for (const { process } of hosts) process?.freeze();
      const marks: [string, string] =
        hosts.length > 1
          ? [`${named(hosts.length)} frozen`, `${named(hosts.length)} wake`]
          : ['replica frozen', 'replica wakes'];
      return during(experiment, event, marks, () => {
        for (const { process } of hosts) process?.thaw();
      });
    },
    async deploy(fleet, event, experiment) {
      const count = replicasHitBy(event, fleet.shape.size);
      const { batch = count, for: downMs = 0, every = downMs } = event;
      experiment.mark('deploy');
      for (const [index, place] of fleet.nextToDeploy(count).entries()) {
        if (index > 0 && index % batch === 0) await sleep(experiment.clock, every);
        fleet.takeDown(place, { isKilled: false });
        if (downMs > 0) after(experiment.clock, downMs, () => fleet.bringBack(place));
        else fleet.bringBack(place);
      }
    },
  },
  build(scenario, run) {
    const fleet = new Fleet(shapeOf(scenario), mayFail(scenario), run);
    run.settings.onChange((phase) => fleet.reshape(shapeOf(phase)));
    return fleet;
  },
};
