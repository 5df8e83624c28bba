import type { Cell } from './shared-memory.ts';

/** What a thread has to build single-flight from. */
interface ThreadContext {
  thread: number;
  threads: number;
  cell(): Cell;
  /** The cached value; 0 is a miss. */
  cache: Cell;
  /** Asks the origin. Never 0. */
  compute(): number;
  /** Reports that this thread stood at the interpreter lock while another computed. */
  waitedForGil(): void;
}

/** What one caller does after its first read has missed. Each form returns the value that the caller got. */
interface Forms {
  right(): number;
  mistake(): number;
  /** What a thread that is busy with another key does, again and again, while the origin computes. */
  neighbour?(): void;
}

export interface ThreadPrimitive {
  build(context: ThreadContext): Forms;
  /** The mistake is in the experiment: it leaves the start barrier out. */
  mistakeSkipsBarrier?: boolean;
}
