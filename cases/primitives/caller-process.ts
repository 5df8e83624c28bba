import { childSetUp, released } from '../../shared/system/child.ts';
import { type CallerSetUp, PrimitiveCaller } from './caller.ts';
import { fileLock } from './runtimes/file-lock.ts';

const setUp = await childSetUp<CallerSetUp & { directory: string }>();
const caller = new PrimitiveCaller(setUp, (message) => process.send?.(message));
const forms = fileLock(setUp.directory, () => caller.compute());
await released();
caller.released();
caller.answered(forms[setUp.form]());
process.disconnect();
