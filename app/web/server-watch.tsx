import { useEffect, useState } from 'preact/hooks';
import { apiUrl, oldestRequestAt } from './api.ts';

const LOOK_MS = 1000;
const PATIENCE_MS = 3000;

/**
 * Explains a server that takes requests and answers none. A request that is merely slow, such as a long run, is told
 * apart by asking for the server's health meanwhile.
 */
export function ServerWatch() {
  const [isSilent, setIsSilent] = useState(false);
  useEffect(() => {
    let askedAt: number | undefined;
    function onAnswer(): void {
      askedAt = undefined;
      setIsSilent(false);
    }
    const timer = setInterval(() => {
      const now = performance.now();
      if (askedAt !== undefined) return setIsSilent(now - askedAt > PATIENCE_MS);
      if (now - oldestRequestAt() < PATIENCE_MS) return;
      askedAt = now;
      // If it fails, so will the request itself, whose page then says so.
      fetch(apiUrl('health')).then(onAnswer, onAnswer);
    }, LOOK_MS);
    return () => clearInterval(timer);
  }, []);
  if (!isSilent) return null;
  return (
    <p class="error server-silent" role="alert">
      The lab's server is not answering. It may be paused or overloaded, or the network may be down. Look at the
      terminal that runs it, and restart it if it is stuck. This page goes on by itself when the server answers.
    </p>
  );
}
