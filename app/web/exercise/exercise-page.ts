import { lazyPage } from '../lazy-page.tsx';

/** The editor is most of the dashboard's weight. */
export const Exercise = lazyPage(async () => (await import('./exercise-view.tsx')).ExerciseView);
