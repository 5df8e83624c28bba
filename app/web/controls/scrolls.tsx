import type { ComponentChildren } from 'preact';

interface ScrollsProps {
  label: string;
  /** How many columns of figures the table has. Paper cannot scroll, so there the text shrinks until they fit. */
  columns: number;
  children: ComponentChildren;
}

/** For a table that may be wider than the screen. */
export function Scrolls({ label, columns, children }: ScrollsProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus.
    <section class="scrolls" style={{ '--columns': columns }} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
