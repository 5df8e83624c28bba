import type { ComponentChildren } from 'preact';

/** For a table that may be wider than the screen. */
export function Scrolls({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus.
    <section class="scrolls" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
