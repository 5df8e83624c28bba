import { caseById } from '../../../cases/index.ts';
import type { Case } from '../../../shared/engine/case.ts';
import type { ParameterSet } from '../../../shared/engine/plan.ts';
import { FILE_CASE_ID, fileCase } from '../../../shared/model/scenario/file-case.ts';

/** A plan is plain data. This finds the case that it names, or makes one of the scenario that it carries. */
export function caseOf(id: string, { params }: ParameterSet): Case {
  return id === FILE_CASE_ID ? fileCase(params) : caseById(id);
}
