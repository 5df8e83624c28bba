import { useRef, useState } from 'preact/hooks';

interface ReproduceProps {
  /** By heading. */
  commands: Record<string, string>;
  fileName: string;
  json: unknown;
}

export function download(fileName: string, text: string, type: string): void {
  const url = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement('a'), { href: url, download: fileName }).click();
  URL.revokeObjectURL(url);
}

function Copyable({ heading, text }: { heading: string; text: string }) {
  const shown = useRef<HTMLPreElement>(null);
  const [last, setLast] = useState<{ text: string; label: string }>();
  // `navigator.clipboard` is missing on plain HTTP, which is how a room reaches the lab.
  function copy(): void {
    getSelection()?.selectAllChildren(shown.current as HTMLElement);
    setLast({ text, label: document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C' });
  }
  return (
    <div class={heading === 'Link' ? 'link' : undefined}>
      <dt>{heading}</dt>
      <dd>
        <pre ref={shown}>{text}</pre>
        <button type="button" aria-live="polite" onClick={copy}>
          {last?.text === text ? last.label : 'Copy'}
        </button>
      </dd>
    </div>
  );
}

/** The other ways to what the page shows. */
export function Reproduce({ commands, fileName, json }: ReproduceProps) {
  return (
    <section class="reproduce">
      <h2>Reproduce it</h2>
      <dl>
        {Object.entries({ Link: location.href, ...commands }).map(([heading, text]) => (
          <Copyable key={heading} heading={heading} text={text} />
        ))}
      </dl>
      <button
        type="button"
        disabled={!json}
        onClick={() => download(fileName, `${JSON.stringify(json, null, 2)}\n`, 'application/json')}
      >
        Download JSON
      </button>
    </section>
  );
}
