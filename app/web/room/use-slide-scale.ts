import { useLayoutEffect } from 'preact/hooks';

/** A slide is laid out for this many rems, so that its smallest text is over 3% of the screen's height. */
const SLIDE = { height: 32, width: 42 };
const SMALLEST_PX = 15;

const sizesOfWindow = () => [
  [outerWidth, outerHeight],
  [innerWidth * devicePixelRatio, innerHeight * devicePixelRatio],
];

/**
 * Fits the page's text to the window. A size in `vh` would do that too, but it undoes the browser's zoom. So this fits
 * again only when the window really has another size: zooming leaves either its outer size or its device pixels alone.
 */
export function useSlideScale(): void {
  useLayoutEffect(() => {
    const { style } = document.documentElement;
    let fitted: number[][] = [];
    function fit(): void {
      const sizes = sizesOfWindow();
      const isZoom = fitted.some((size, kind) =>
        size.every((px, side) => Math.abs(px / (sizes[kind]?.[side] as number) - 1) < 0.01),
      );
      if (isZoom) return;
      fitted = sizes;
      style.fontSize = `${Math.max(SMALLEST_PX, Math.min(innerHeight / SLIDE.height, innerWidth / SLIDE.width))}px`;
    }
    fit();
    addEventListener('resize', fit);
    return () => {
      removeEventListener('resize', fit);
      style.fontSize = '';
    };
  }, []);
}
