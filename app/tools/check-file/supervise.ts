import type { CheckName } from './checks/index.ts';
import type { RedisClientName } from './environment.ts';
import type { FixName } from './fixes.ts';
import type { Failure } from './play.ts';
import { type SourceLocation, UncheckableError } from './uncheckable-error.ts';

export const DEFAULT_SEED = 1;

export interface CheckResult {
  name: CheckName;
  expects: string;
  fix: FixName;
  hint?: string;
  isAdvice: boolean;
  /** The library through which the module reaches Redis, if it does. */
  client?: RedisClientName;
  /** How many interleavings were tried. */
  tries: number;
  /** Why it does not apply. */
  skipped?: string;
  failure?: Failure;
}

/** From the thread that runs the checks. Every message, even an empty one, shows that it is not stuck. */
export interface Message {
  checking?: string;
  result?: CheckResult;
  fault?: { message: string; place?: SourceLocation };
  done?: true;
}

export interface Supervised {
  listen(onMessage: (message: Message) => void): void;
  /** Where the thread is now, if the platform can tell. */
  placeOfLoop?(): Promise<SourceLocation | undefined>;
}

const BEAT_MS = 250;
/** Importing a big library takes real time. After that, the thread is heard from every few milliseconds. */
const SILENT_BEATS = { importing: 40, checking: 12 };

/** Collects the results, or throws the UncheckableError that ended them. Whoever started the thread must stop it. */
export function superviseChecks(thread: Supervised, signal?: AbortSignal): Promise<CheckResult[]> {
  let watch: ReturnType<typeof setInterval>;
  return new Promise<CheckResult[]>((resolve, reject) => {
    const results: CheckResult[] = [];
    let stage: string | undefined;
    // It counts ticks instead of reading a clock, so that a laptop that sleeps does not look like an endless loop.
    let silentBeats = 0;
    watch = setInterval(async () => {
      if (++silentBeats !== SILENT_BEATS[stage ? 'checking' : 'importing']) return;
      const when = stage ? `while checking ${stage}` : 'while it was imported';
      const seconds = (silentBeats * BEAT_MS) / 1000;
      const advice =
        'Simulated time does not advance while code runs, so a loop that waits must await a timer, Redis or the store.';
      reject(
        new UncheckableError(
          `It made no progress for ${seconds} s ${when}, which suggests an endless loop. ${advice}`,
          await thread.placeOfLoop?.(),
        ),
      );
    }, BEAT_MS);
    signal?.addEventListener('abort', () => reject(signal.reason));
    thread.listen(({ checking, result, fault, done }) => {
      silentBeats = 0;
      stage = checking ?? stage;
      if (result) results.push(result);
      if (fault) reject(new UncheckableError(fault.message, fault.place));
      if (done) resolve(results);
    });
  }).finally(() => clearInterval(watch));
}
