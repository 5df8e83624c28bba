import type { ComponentType } from 'preact';
import { ask, tracked } from './api.ts';
import { ErrorNote } from './controls/error-note.tsx';
import type { Place } from './use-place.ts';
import { useTask } from './use-task.ts';

type Page = ComponentType<{ place: Place }>;

/** A page whose code is fetched only by those who open it. */
export function lazyPage(load: () => Promise<Page>): Page {
  let wasDown = false;
  async function loadOrReload(): Promise<Page> {
    try {
      return await tracked(load());
    } catch (error) {
      const isBack = await ask('health').then(
        () => wasDown,
        () => false,
      );
      // A browser never tries a failed import again, so only a reload helps.
      if (isBack) location.reload();
      wasDown = true;
      throw error;
    }
  }
  return ({ place }) => {
    const { result: View, error } = useTask('once', loadOrReload);
    return View ? <View place={place} /> : <ErrorNote error={error} />;
  };
}
