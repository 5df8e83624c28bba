import { useEffect, useState } from 'preact/hooks';

/** `performance.now()`, with a new render every `ms`. */
export function useNow(ms: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((ticks) => ticks + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return performance.now();
}
