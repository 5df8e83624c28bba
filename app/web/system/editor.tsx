import type { ErrorReply } from '../../http/errors.ts';

interface EditorProps {
  text: string;
  error: ErrorReply | undefined;
  onInput(text: string): void;
}

/** The text area is as tall as its text, so that the line numbers beside it never need scrolling of their own. */
export function Editor({ text, error, onInput }: EditorProps) {
  const lines = text.split('\n');
  return (
    <>
      <div class="editor">
        <ol aria-hidden="true">
          {lines.map((_, at) => (
            <li key={at} class={at + 1 === error?.line ? 'faulty' : undefined}>
              {at + 1}
            </li>
          ))}
        </ol>
        <textarea
          aria-label="Scenario"
          aria-invalid={Boolean(error)}
          aria-describedby="scenario-error"
          rows={lines.length + 1}
          wrap="off"
          spellcheck={false}
          value={text}
          onInput={(event) => onInput(event.currentTarget.value)}
        />
      </div>
      <p id="scenario-error" class="error" role="alert">
        {error?.line && `Line ${error.line}: `}
        {error?.error}
      </p>
    </>
  );
}
