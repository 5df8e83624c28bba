import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { MAX_SCENARIO_BYTES, ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import { quote } from '../../../shared/params/input-error.ts';
import type { RawParams } from '../../../shared/params/parse.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { CannotRunError } from '../../../shared/system/cannot-run.ts';
import { whyUnreadable } from '../io/files.ts';
import { type PlannedScenario, planScenario } from './plan-scenario.ts';

export async function planFile(path: string, raw: RawParams, sets: string[]): Promise<PlannedScenario> {
  const bytes = await buffer(createReadStream(path, { end: MAX_SCENARIO_BYTES })).catch((error) => {
    throw new CannotRunError(`${quote(path)} ${whyUnreadable(error)}.`);
  });
  if (bytes.length > MAX_SCENARIO_BYTES) {
    throw new CannotRunError(
      `${quote(path)} is over ${formatNumber(MAX_SCENARIO_BYTES)} bytes, which is the limit for a scenario. If it is an access log, turn it into a scenario with: stampede diagnose LOG --scenario incident.yaml`,
    );
  }
  try {
    return planScenario(new TextDecoder().decode(bytes), raw, sets);
  } catch (error) {
    if (!(error instanceof ScenarioTextError)) throw error;
    throw new CannotRunError(`${path}${error.line ? `:${error.line}` : ''}: ${error.message}`);
  }
}
