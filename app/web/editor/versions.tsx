import type { SavedWork, Version } from './use-work.ts';

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' }).format;

/** The way back to whatever the editor's text has replaced. */
export function Versions({ work, onRestore }: { work: SavedWork; onRestore?(text: string): void }) {
  const { versions, justSaved, isKept } = work;
  const restore = ({ text }: Version) => (
    <button
      type="button"
      onClick={() => {
        work.replace(text, 'an earlier version');
        onRestore?.(text);
      }}
    >
      Bring it back
    </button>
  );
  return (
    <div class="versions">
      {!isKept && <p class="error">This browser stores nothing for this page. Copy your work before you reload it.</p>}
      <div aria-live="polite">
        {justSaved && justSaved.text !== work.text && (
          <p>
            Your text was replaced by {justSaved.replacedBy}, and a copy is kept. {restore(justSaved)}
          </p>
        )}
      </div>
      {versions.length > 0 && (
        <details>
          <summary>Your earlier versions ({versions.length})</summary>
          {versions.map((version) => (
            <div key={version.text}>
              <p>
                This was replaced by {version.replacedBy} on {when(version.at)}. {restore(version)}
              </p>
              <details>
                <summary>Show it</summary>
                <pre>{version.text}</pre>
              </details>
            </div>
          ))}
        </details>
      )}
    </div>
  );
}
