const COMMANDS = {
  'Test your cache function': 'check my-cache.mjs',
  'Explain an incident': 'diagnose access.log',
  'Test your proxy': 'probe URL',
  'Find what to fix first': 'advise our-system.yaml',
};

/** The room has installed nothing, and the lab is not on npm, so getting it comes first. */
export function WrapUp({ repository, whereIsIt }: { repository?: string; whereIsIt: string }) {
  return (
    <section class="wrap-up">
      <h2>First, get the lab</h2>
      <p>
        {repository ? <code>git clone {repository}</code> : `Clone the lab's repository. ${whereIsIt}`}
        <br />
        Then run <code>npm ci</code> in that folder, with Node 20.19 or later.
      </p>
      <h2>Then, in the same folder</h2>
      <dl>
        {Object.entries(COMMANDS).map(([purpose, command]) => (
          <div key={command} class="command">
            <dt>{purpose}</dt>
            <dd>
              <code>npx --no stampede {command}</code>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
