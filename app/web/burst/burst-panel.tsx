import { formatNumber } from '../../../shared/stats/format.ts';
import type { BurstReply } from '../../lab/schemas.ts';
import { Callers } from './callers.tsx';

const FIGURES = ['origin_computations', 'stampede_depth', 'coalesced_waiters'] as const;

interface BurstPanelProps {
  variant: string;
  burst: BurstReply | undefined;
  rival: BurstReply | undefined;
}

export function BurstPanel({ variant, burst, rival }: BurstPanelProps) {
  const wins = burst && rival && burst.origin_computations < rival.origin_computations;
  return (
    <section class={wins ? 'panel best' : 'panel'}>
      <h2>
        {burst?.variant ?? variant} {wins && <span class="badge">✓ fewer computations</span>}
      </h2>
      <dl class="figures">
        {FIGURES.map((name) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{burst ? formatNumber(burst[name]) : '–'}</dd>
          </div>
        ))}
      </dl>
      {burst?.callers ? (
        <Callers
          callers={burst.callers}
          spanMs={Math.max(burst.max_wait_ms, rival?.max_wait_ms ?? 0, burst.cost_rounds)}
        />
      ) : (
        <div class="callers empty">Send the burst to see each caller.</div>
      )}
      <p class="note">{burst?.note}</p>
    </section>
  );
}
