import type { RoomState } from '../../lab/room/schemas.ts';
import { levels } from '../../tools/races/levels.ts';

export function LevelCounts({ state }: { state: RoomState }) {
  const [begun = 0] = state.levels;
  return (
    <section class="votes level-counts">
      <h2>How many have passed each level</h2>
      <ul>
        {['Begun', ...levels.map(({ title }, at) => `${at + 1}. ${title}`)].map((title, level) => (
          <li key={title}>
            <span>{title}</span>
            <b>{state.levels[level] ?? 0}</b>
            <span class="track">
              <span style={{ width: `${(100 * (state.levels[level] ?? 0)) / (begun || 1)}%` }} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
