import { isScalar, type Node, parseDocument } from 'yaml';
import { readDocument } from '../../../../shared/model/scenario/document.ts';
import { valueAt } from '../../../../shared/model/scenario/scenario-error.ts';
import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { InputError, quote } from '../../../../shared/params/input-error.ts';
import { and } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { pathOfSet, planScenario } from '../../scenarios/plan-scenario.ts';
import type { Diagnosis } from '../diagnose-log.ts';
import { whenOf } from '../incident/times.ts';
import type { Row, Rows } from '../log/rows.ts';
import { DISAGREES } from './disagreement.ts';
import { draftOf, type Estimates, namesOf } from './draft.ts';
import { type Estimate, figuresIn, type Group, linesOf } from './estimate.ts';
import { kindsOf } from './kinds.ts';
import { type Given, type OriginFigures, originOf, unfittedOrigin } from './origin-figures.ts';
import { withPresumedStatuses } from './presumed.ts';
import { timeoutOf } from './timeout.ts';
import { ttlsOf } from './ttl.ts';
import { type Window, windowOf } from './window.ts';

const FEWEST_REQUESTS = 10;

export interface ImpliedScenario {
  /** The file's text. A disagreement with the log goes into its title, because every run and all advice shows that. */
  text(agrees?: boolean): string;
  window: Window;
  timeoutMs: number;
  /** Whether the real system limits the wait for a connection, which the scenario can only approximate. */
  hasConnectionTimeout: boolean;
  /** The log's requests that it plays again, by the name of their traffic. */
  traffics: Map<string, Rows>;
  /** What was estimated, and not given, by key. */
  figures: Map<string, Estimate<unknown>>;
}

/** The system that a log implies. `sets` are what the user knows of it, and the rest is fitted around those. */
export function impliedScenario({ analysis: seen, told }: Diagnosis, sets: string[] = []): ImpliedScenario {
  const analysis = withPresumedStatuses(seen);
  const { log } = analysis;
  const worst = [...told.keys()].filter(({ causes }) => causes.length > 0);
  if (!log.has.cache && worst.length === 0)
    throw new CannotRunError(
      'No scenario was written. The log has no cache status, and its durations do not show what is cached. Add the cache status to the log.',
    );
  const kinds = kindsOf(analysis);
  const names = namesOf(kinds);

  function estimatesWith(origin: OriginFigures, timeout: Estimates['timeout']): Estimates {
    const isStored = (row: Row) =>
      !log.hasFailed(row) || (!timeout.dropsLateAnswers && !timeout.isForConnection && analysis.trouble.hasWaited(row));
    const ttls = ttlsOf(analysis, kinds, (row) => (isStored(row) ? origin.endOf(row) : Number.NaN));
    return { kinds, names, ttls, timeout, origin, window: windowOf(analysis, kinds, worst[0], ttls) };
  }
  const trafficsIn = ({ from, to }: Window) =>
    new Map(
      Array.from(names, ([kind, name]) => [name, log.between(from, to, kind.rows)] as const).filter(
        ([, rows]) => rows.length > 0,
      ),
    );

  const first = estimatesWith(unfittedOrigin(analysis, kinds), timeoutOf(analysis));
  const firstTraffics = trafficsIn(first.window);
  if (sum(Array.from(firstTraffics.values(), (rows) => rows.length)) < FEWEST_REQUESTS)
    throw new CannotRunError('No scenario was written, because the log has too few requests. Give a longer log.');
  refuseUnknownTraffics(sets, [...firstTraffics.keys()]);
  const keys = sets.map((set) => pathOfSet(set).join('.'));
  const isSet = (key: string) => keys.some((each) => `${key}.`.startsWith(`${each}.`) || each.startsWith(`${key}.`));
  const { content } = planScenario(linesOf(draftOf(analysis, first)).join('\n'), {}, sets).scenario;
  const known = [...readDocument(content).variants.values()][0] as Scenario;

  const origin = originOf(analysis, kinds, worst, first.timeout, givenIn(known, isSet, names));
  const estimates = {
    ...estimatesWith(origin, first.timeout),
    replicas: isSet('app.replicas') ? known.app.replicas : undefined,
  };
  const { window } = estimates;
  const draft = draftOf(analysis, estimates);
  // A scenario needs one of the two, also where the replicas' own pools are the limit.
  if (!origin.cores && !origin.pool && !isSet('origin.cores') && !isSet('origin.pool'))
    draft.origin = { pool: { value: Infinity, written: 'unlimited', how: "the replicas' own pools are the limit" } };
  return {
    text: (agrees = true) => fileOf(draft, window, agrees, sets, content),
    window,
    timeoutMs: Math.max(...Object.values(known.traffic).map(({ timeout = Infinity }) => timeout)),
    hasConnectionTimeout: first.timeout.isForConnection === true,
    traffics: trafficsIn(window),
    figures: new Map(figuresIn(draft).filter(([key]) => !isSet(key))),
  };
}

/** The names come from the log, so nobody can know them before a first run. */
function refuseUnknownTraffics(sets: string[], names: string[]): void {
  for (const [part, name, key] of sets.map(pathOfSet))
    if (part === 'traffic' && key !== undefined && !names.includes(String(name)))
      throw new InputError(
        'set',
        `names the traffic ${quote(String(name))}, but the kinds of traffic in this log are ${and.format(names)}.`,
      );
}

function givenIn(
  { app, origin, traffic }: Scenario,
  isSet: (key: string) => boolean,
  names: Estimates['names'],
): Given {
  const pools = [isSet('origin.pool') && origin.pool, isSet('app.pool') && app.replicas * app.pool].filter(
    (pool) => pool !== false,
  );
  const costs = [...names].filter(([, name]) => isSet(`traffic.${name}.cost`) && traffic[name]);
  return {
    cores: isSet('origin.cores') ? origin.cores : undefined,
    pool: pools.length > 0 ? Math.min(...pools) : undefined,
    workers: isSet('app.workers') ? app.replicas * app.workers : undefined,
    costsMs: new Map(costs.map(([kind, name]) => [kind, traffic[name]?.cost.mean as number])),
  };
}

/** `given` is a scenario that has the values of the sets. */
function fileOf(draft: Group, window: Window, agrees: boolean, sets: string[], given: object): string {
  const { from, to } = whenOf(window, 1000);
  const what = window.cause ? `A ${window.cause.mode} incident` : 'Traffic';
  const file = parseDocument(
    [
      `# This scenario was fitted to an access log, from ${from} to ${to}.`,
      '# Correct every value that you know better, especially the guesses. The rates include retries, since a log does not mark them.',
      `title: ${what} from an access log${agrees ? '' : `, with which it ${DISAGREES} until you correct it`}`,
      ...linesOf(draft),
    ].join('\n'),
  );
  for (const path of sets.map(pathOfSet)) {
    const value = valueAt(given, path);
    if (value === undefined) {
      if (file.hasIn(path)) file.deleteIn(path);
      continue;
    }
    const node: Node = file.createNode(value, { flow: true });
    node.comment = ' given with --set';
    // A figure that is one value may be given in parts, as a cost is.
    if (isScalar(file.getIn(path.slice(0, -1), true))) file.deleteIn(path.slice(0, -1));
    file.setIn(path, node);
  }
  return file.toString({ lineWidth: 0 });
}
