import type { RoomState } from '../../lab/room/schemas.ts';
import { levels } from '../../tools/check-file/levels.ts';
import { BarList } from './bar-list.tsx';

export function LevelCounts({ state }: { state: RoomState }) {
  const [begun = 0] = state.levels;
  const bars = ['Begun', ...levels.map(({ title }, at) => `${at + 1}. ${title}`)].map((label, level) => {
    const count = state.levels[level] ?? 0;
    return { label, figure: String(count), length: count / (begun || 1) };
  });
  return <BarList title="How many of you have passed each level" bars={bars} />;
}
