import { formatDuration } from '../../../shared/stats/duration.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import type { RegionPoint, SafeRegion } from '../../tools/advise/safe-region.ts';

const LOOKS = {
  meets: { name: 'safe', sign: '✓', meaning: 'It meets its targets' },
  misses: { name: 'unsafe', sign: '✗', meaning: 'It misses its targets' },
  'cannot tell': { name: 'unsure', sign: '?', meaning: 'The simulation cannot tell' },
  'too big': { name: 'unsure', sign: '–', meaning: 'Too big to simulate' },
};

function Cell({ point: { verdict, traffic, cost } }: { point: RegionPoint }) {
  const { name, sign } = LOOKS[verdict];
  const isToday = traffic === 1 && cost === 1;
  return (
    <td class={isToday ? `${name} today` : name}>
      <b>{sign}</b> {isToday && 'today'}
    </td>
  );
}

export function SafeRegionView({ region: { variant, rps, cost_ms, points, unknown } }: { region: SafeRegion }) {
  const heading = <h2>Where {variant} is safe</h2>;
  if (unknown) {
    return (
      <section class="region">
        {heading}
        <p class="error">
          There is no map, because the lab cannot tell whether the system is safe as it is today. {unknown}
        </p>
      </section>
    );
  }
  const multiples = [...new Set(points.map(({ cost }) => cost))];
  const times = (multiple: number) => `${formatNumber(multiple)}×`;
  return (
    <section class="region">
      {heading}
      <table>
        <caption>{rps ? 'Requests a second, at the peak' : "Traffic, against today's"}</caption>
        <tbody>
          {multiples.toReversed().map((cost) => (
            <tr key={cost}>
              <th scope="row">{cost_ms ? formatDuration(cost * cost_ms) : times(cost)}</th>
              {points.flatMap((point) => (point.cost === cost ? <Cell key={point.traffic} point={point} /> : []))}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="col">↑ Time of a query</th>
            {multiples.map((traffic) => (
              <th key={traffic} scope="col">
                {rps ? formatNumber(traffic * rps) : times(traffic)}
              </th>
            ))}
          </tr>
        </tfoot>
      </table>
      <ul class="legend">
        {Object.entries(LOOKS).map(
          ([verdict, { name, sign, meaning }]) =>
            points.some((point) => point.verdict === verdict) && (
              <li key={verdict}>
                <i class={name} /> {sign} {meaning}
              </li>
            ),
        )}
      </ul>
      <p class="muted">
        Each cell was simulated once. Cells near the border can go either way by chance, so leave a margin.
      </p>
    </section>
  );
}
