import { useState } from 'preact/hooks';
import { read, useStored } from '../stored.ts';

/** The browser stores about 5 MB for a site. */
const MOST_VERSIONS = 30;

export interface Version {
  text: string;
  /** Completes "It was replaced by …". */
  replacedBy: string;
  /** In milliseconds since 1970. */
  at: number;
}

export interface SavedWork {
  text: string;
  edit(text: string): void;
  /** Puts another text in its place, and keeps a copy of what was typed. `by` names the new text. */
  replace(text: string, by: string): void;
  /** The newest first. */
  versions: Version[];
  /** The version that the last `replace` on this page saved, until the text is edited. */
  justSaved: Version | undefined;
  /** The last change on this page was an `edit`. */
  wasTyped: boolean;
  /** Whether all this will outlive a reload. */
  isKept: boolean;
}

/** Text that someone works on. `isStock` tells one that the page can supply again, and that so needs no copy. */
export function useWork(name: string, initial: string, isStock: (text: string) => boolean): SavedWork {
  const [text, setText, isTextKept] = useStored(name, initial);
  const [versions, setVersions, areVersionsKept] = useStored<Version[]>(`${name}-versions`, []);
  const [justSaved, setJustSaved] = useState<Version>();
  const [wasTyped, setWasTyped] = useState(false);

  return {
    text,
    versions,
    justSaved,
    wasTyped,
    isKept: isTextKept && areVersionsKept,
    edit(typed) {
      if (typed === read(name, initial)) return;
      setText(typed);
      setJustSaved(undefined);
      setWasTyped(true);
    },
    replace(next, replacedBy) {
      // From the store, since this render may be older than the last key.
      const typed = read(name, initial);
      if (typed !== next && typed.trim() !== '' && !isStock(typed)) {
        const version = { text: typed, replacedBy, at: Date.now() };
        const others = read<Version[]>(`${name}-versions`, []).filter((other) => other.text !== typed);
        setVersions([version, ...others].slice(0, MOST_VERSIONS));
        setJustSaved(version);
      }
      setText(next);
      setWasTyped(false);
    },
  };
}
