export type KeyedMutex = <T>(key: string, task: () => Promise<T>) => Promise<T>;

/** Runs the tasks of one key one at a time, in order of arrival. A key that nobody holds takes no memory. */
export function keyedMutex(): KeyedMutex {
  const lastInLine = new Map<string, Promise<void>>();
  return (key, task) => {
    const result = (lastInLine.get(key) ?? Promise.resolve()).then(task);
    const leave = () => {
      if (lastInLine.get(key) === done) lastInLine.delete(key);
    };
    const done = result.then(leave, leave);
    lastInLine.set(key, done);
    return result;
  };
}
