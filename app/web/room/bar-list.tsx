export interface Bar {
  label: string;
  figure: string;
  /** From 0 to 1. */
  length: number;
  /** A right answer, or a variant that did well. */
  isMarked?: boolean;
  note?: string;
}

export function BarList({ title, bars }: { title: string; bars: Bar[] }) {
  return (
    <section class="bar-list">
      <h2>{title}</h2>
      <ul>
        {bars.map(({ label, figure, length, isMarked, note }) => (
          <li key={label} class={isMarked ? 'right' : undefined}>
            <span>
              {isMarked && '✓ '}
              {label} {note && <small>{note}</small>}
            </span>
            <b>{figure}</b>
            <span class="track">
              <span style={{ width: `${100 * length}%` }} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
