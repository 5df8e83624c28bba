import { useMemo, useRef, useState } from 'preact/hooks';
import { randomId } from '../browser-id.ts';
import type { Place } from '../use-place.ts';

/**
 * A name for labs that nobody has used, and that no other browser can guess. Every way to the page, such as a link or
 * Back, gets a new one, unless `keepOnce` was called just before.
 */
export function useFreshLabs(place: Place) {
  const [renewals, setRenewals] = useState(0);
  const last = useRef({ name: '', isKept: false });
  const name = useMemo(() => {
    last.current = { name: last.current.isKept ? last.current.name : randomId(), isKept: false };
    return last.current.name;
  }, [place, renewals]);
  return {
    name,
    keepOnce: () => void Object.assign(last.current, { isKept: true }),
    renew: () => setRenewals(renewals + 1),
  };
}
