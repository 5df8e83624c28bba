import { cases } from '../../cases/index.ts';
import type { Case } from '../../shared/engine/case.ts';
import type { RawParams } from '../../shared/params/parse.ts';

/** The command to suggest next: the case's next preset, then its sweep, and then the next case. */
export function nextCommand(declared: Case, typed: RawParams): string {
  const presets = Object.keys(declared.presets);
  const preset = typed.sweep ? undefined : presets[presets.indexOf(String(typed.preset)) + 1];
  if (preset) return `stampede run ${declared.id} --preset ${preset}`;
  if (declared.curve && !typed.sweep) return `stampede run ${declared.id} --sweep ${declared.curve}`;
  const following = cases[cases.indexOf(declared) + 1];
  return following ? `stampede run ${following.id}` : 'stampede list';
}
