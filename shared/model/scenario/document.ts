import { z } from 'zod';
import { valueSchema } from '../../params/value-schema.ts';
import { metricUnitsOf } from '../system/metrics.ts';
import { type Bound, readBound } from './expectations.ts';
import { parsed } from './parse.ts';
import { isGroup, patched } from './patch.ts';
import { withPhases } from './phases.ts';
import { checkedScenario } from './rules.ts';
import { ScenarioError } from './scenario-error.ts';
import { type Scenario, scenarioSchema, systemKeys } from './schema.ts';
import { group, named } from './values.ts';

export const FORMAT_VERSION = 1;

const version = valueSchema({
  accepts: `${FORMAT_VERSION}, the newest format that this release knows`,
  forms: [{ const: FORMAT_VERSION }],
  read: (written) => (written === FORMAT_VERSION ? written : undefined),
});
const title = valueSchema({
  accepts: 'text of up to 200 characters',
  forms: [{ type: 'string', maxLength: 200 }],
  read: (written) => (typeof written !== 'object' && String(written).length <= 200 ? String(written) : undefined),
});
const patch = valueSchema({
  accepts: 'the keys that it changes',
  forms: [{ type: ['object', 'null'] }],
  // A variant's name with no keys under it changes nothing.
  read: (written) => (written === null ? {} : isGroup(written) ? written : undefined),
});

/** All that a scenario file holds. */
export const documentSchema = group({
  version: version.optional().describe('The version of the file format. The default is 1.'),
  title: title.optional().describe('A name for the scenario, which its reports show.'),
  ...systemKeys,
  variants: named(patch, 20)
    .optional()
    .describe(
      'Alternatives to compare. The keys of each are merged over the rest of the file, and null removes a key.',
    ),
  expect: z
    .record(z.string(), z.unknown().meta({ type: 'string', pattern: '^\\s*(>=|<=|==|>|<)' }), 'needs metrics under it.')
    .optional()
    .describe("The targets that each variant must meet, as in success_rate: '>= 99%'."),
});

export interface ScenarioDocument {
  title: string | undefined;
  /** The system before any variant is merged over it. */
  base: Scenario;
  variants: Map<string, Scenario>;
  bounds: Bound[];
}

/** A plan carries its scenario as plain data, which is never changed and is asked about many times. */
const documents = new WeakMap<object, ScenarioDocument>();

/** Checks what a file or a case has written, and gives each variant its complete scenario. */
export function readDocument(written: unknown): ScenarioDocument {
  if (!isGroup(written))
    throw new ScenarioError([], 'must be YAML or JSON with at least duration, traffic and origin.');
  const document = documents.get(written) ?? parseDocument(written);
  documents.set(written, document);
  return document;
}

function parseDocument(written: object): ScenarioDocument {
  // A newer format may have unknown keys, and an error about the version is the more useful one.
  parsed(z.object({ version: version.optional() }), written);
  const {
    title,
    variants: patches = { 'as-is': {} },
    expect = {},
    version: _,
    ...keys
  } = parsed(documentSchema, written);
  const system = patched(written, { version: null, title: null, variants: null, expect: null });
  const base = withPhases(checkedScenario(keys, written, { isVariant: false }), system);

  const variants = new Map(Object.entries(patches).map(([name, changes]) => [name, variantOf(system, name, changes)]));
  const known = new Map([...variants.values()].flatMap((each) => [...metricUnitsOf(each)]));
  return {
    title,
    base,
    variants,
    bounds: Object.entries(expect).map(([metric, bound]) => readBound(metric, bound, known)),
  };
}

function variantOf(system: unknown, name: string, changes: Record<string, unknown>): Scenario {
  return inVariant(name, () => {
    if ('duration' in changes)
      throw new ScenarioError(['duration'], 'must be the same for all variants. Use --sweep to vary it.');
    const written = patched(system, changes);
    return withPhases(checkedScenario(parsed(scenarioSchema, written), changes, { isVariant: true }), written, changes);
  });
}

export function inVariant<T>(name: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof ScenarioError ? new ScenarioError(error.path, error.problem, name) : error;
  }
}
