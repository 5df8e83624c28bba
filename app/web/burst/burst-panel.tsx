import type { BurstReply } from '../../lab/schemas.ts';
import { Callers } from '../charts/callers.tsx';
import { Counts } from '../charts/counts.tsx';

export interface Notice {
  text: string;
  isRefusal?: boolean;
}

interface BurstPanelProps {
  variant: string;
  summary: string | undefined;
  burst: BurstReply | undefined;
  rival: BurstReply | undefined;
  /** Shown in place of the callers until there are some. */
  notice: Notice;
}

const metColdKey = (burst: BurstReply) => burst.cache_hits + burst.served_stale === 0;

export function BurstPanel({ variant, summary, burst, rival, notice }: BurstPanelProps) {
  // Each side's entry has its own TTL, so one side may be cached by chance while the other is not.
  const isContest = burst && rival && metColdKey(burst) && metColdKey(rival);
  const wins = isContest && burst.origin_computations < rival.origin_computations;
  return (
    <section class={wins ? 'panel best' : 'panel'}>
      <h2>
        {variant} {wins && <span class="badge">✓ fewer computations</span>}
      </h2>
      <p class="summary muted">{summary}</p>
      <Counts of={burst} />
      {burst?.callers ? (
        <Callers
          callers={burst.callers}
          spanMs={Math.max(burst.max_wait_ms, rival?.max_wait_ms ?? 0, burst.cost_rounds)}
          refreshMs={burst.background_refreshes > 0 ? burst.cost_rounds : undefined}
        />
      ) : (
        <div class={notice.isRefusal ? 'callers empty refused' : 'callers empty'}>{notice.text}</div>
      )}
      <p class="note">
        {burst && burst.cache_hits === burst.concurrency
          ? 'The value was already cached, so no caller reached the origin. To see the stampede, press Reset or use a new key.'
          : burst?.note}
      </p>
    </section>
  );
}
