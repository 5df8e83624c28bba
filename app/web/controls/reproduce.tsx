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

export function CommandList({ commands }: Pick<ReproduceProps, 'commands'>) {
  return (
    <dl>
      {Object.entries(commands).map(([heading, command]) => (
        <div key={heading}>
          <dt>{heading}</dt>
          <dd>
            <pre>{command}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** The other ways to what the page shows. */
export function Reproduce({ commands, fileName, json }: ReproduceProps) {
  return (
    <section class="reproduce">
      <h2>Reproduce it</h2>
      <CommandList commands={{ Link: location.href, ...commands }} />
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
