import { useEffect, useState } from 'preact/hooks';

export function read<T>(name: string, initial: T): T {
  try {
    return JSON.parse(localStorage.getItem(name) ?? '') ?? initial;
  } catch {
    return initial;
  }
}

/** Answers whether the browser kept it. */
export function write(name: string, value: unknown): boolean {
  try {
    localStorage.setItem(name, JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}

/** State that outlives a reload, and that this browser's tabs share. The third value says whether it could be kept. */
export function useStored<T>(name: string, initial: T): [T, (value: T) => void, boolean] {
  const [value, setValue] = useState(() => read(name, initial));
  const [isKept, setIsKept] = useState(true);
  useEffect(() => {
    const follow = ({ key }: StorageEvent) => key === name && setValue(read(name, initial));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [name]);

  function store(next: T): void {
    setValue(next);
    setIsKept(write(name, next));
  }
  return [value, store, isKept];
}
