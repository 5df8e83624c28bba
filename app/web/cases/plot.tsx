import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';

/** Looks a colour up in the style sheet, so that a canvas follows the theme too. */
export type Palette = (name: string) => string;

export interface PlotSpec {
  options: Omit<uPlot.Options, 'width' | 'height'>;
  data: uPlot.AlignedData;
}

export const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 }).format;

/** In pixels. The page's text grows with the screen, and a canvas has to be told. */
export const rems = (count: number) =>
  Math.round(count * Number.parseFloat(getComputedStyle(document.documentElement).fontSize));

export function axis(palette: Palette, more: uPlot.Axis): uPlot.Axis {
  const line = { stroke: palette('line'), width: 1 };
  return {
    stroke: palette('muted'),
    font: `${rems(0.87)}px system-ui, sans-serif`,
    grid: line,
    ticks: { show: false },
    ...more,
  };
}

interface PlotProps {
  label: string;
  /** Its height, in lines of text. */
  rows: number;
  /** The plot is drawn again when one of these changes. */
  of: unknown[];
  build(palette: Palette): PlotSpec;
}

export function Plot({ label, rows, of, build }: PlotProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const darkMode = matchMedia('screen and (prefers-color-scheme: dark)');
    let plot: uPlot | undefined;
    const draw = () => {
      plot?.destroy();
      const { options, data } = build((name) => getComputedStyle(element).getPropertyValue(`--${name}`));
      plot = new uPlot({ ...options, width: element.clientWidth, height: rems(rows) }, data, element);
    };
    draw();
    const resizes = new ResizeObserver(() => plot?.width !== element.clientWidth && draw());
    resizes.observe(element);
    const control = new AbortController();
    darkMode.addEventListener('change', draw, control);
    // A canvas goes to the printer as it stands, so it is first drawn again in the colours for white paper.
    for (const event of ['beforeprint', 'afterprint']) {
      const redraw = () => {
        document.documentElement.classList.toggle('printing', event === 'beforeprint');
        draw();
      };
      addEventListener(event, redraw, control);
    }
    return () => {
      control.abort();
      resizes.disconnect();
      plot?.destroy();
    };
  }, of);
  return <div class="plot" ref={box} style={{ minHeight: `${rows}rem` }} role="img" aria-label={label} />;
}
