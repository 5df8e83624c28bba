import { useEffect, useState } from 'preact/hooks';

/** What the browser would not store. It still outlives a visit to another page of the dashboard. */
const unstored = new Map<string, unknown>();

export function read<T>(name: string, initial: T): T {
  if (unstored.has(name)) return unstored.get(name) as T;
  try {
    return JSON.parse(localStorage.getItem(name) ?? '') ?? initial;
  } catch {
    return initial;
  }
}

export function write(name: string, value: unknown): void {
  try {
    localStorage.setItem(name, JSON.stringify(value ?? null));
    unstored.delete(name);
  } catch {
    unstored.set(name, value);
  }
}

/** State that outlives a reload, and that this browser's tabs share. The third value says whether it could be kept. */
export function useStored<T>(name: string, initial: T): [T, (value: T) => void, boolean] {
  const [value, setValue] = useState(() => read(name, initial));
  useEffect(() => {
    const follow = ({ key }: StorageEvent) => key === name && setValue(read(name, initial));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [name]);

  function store(next: T): void {
    setValue(next);
    write(name, next);
  }
  return [value, store, !unstored.has(name)];
}
