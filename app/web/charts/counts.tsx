import { formatNumber } from '../../../shared/stats/format.ts';

const COUNTS = {
  origin_computations: 'times that the origin computed',
  stampede_depth: 'most at the origin at once, running or queued',
  coalesced_waiters: "callers that waited for someone else's result",
};

type Name = keyof typeof COUNTS;

/** The three counts of Case 13. */
export function Counts({ of }: { of: Record<Name, number> | undefined }) {
  return (
    <dl class="figures">
      {(Object.keys(COUNTS) as Name[]).map((name) => (
        <div key={name}>
          <dt>
            {name.replace('_', ' ')} <small>{COUNTS[name]}</small>
          </dt>
          <dd>{of ? formatNumber(of[name]) : '–'}</dd>
        </div>
      ))}
    </dl>
  );
}
