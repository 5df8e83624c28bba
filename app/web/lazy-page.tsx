import type { ComponentType } from 'preact';
import type { Place } from './use-place.ts';
import { useTask } from './use-task.ts';

type Page = ComponentType<{ place: Place }>;

/** A page whose code is fetched only by those who open it. */
export function lazyPage(load: () => Promise<Page>): Page {
  return ({ place }) => {
    const { result: View, error } = useTask('once', load);
    if (View) return <View place={place} />;
    // A browser does not try a failed import again.
    return error ? <p class="error">This page did not arrive. Reload when the server is running.</p> : null;
  };
}
