const files = import.meta.glob<string>('../../../examples/exercise/*.js', {
  query: '?raw',
  import: 'default',
  eager: true,
});

/** The starter, or a level's solution. */
export function sourceOf(name: string): string {
  return files[`../../../examples/exercise/${name}.js`] as string;
}

export const isStarterOrSolution = (code: string) => Object.values(files).includes(code);
