import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { packageFile } from '../../shared/system/package-file.ts';
import { OLDEST_BROWSERS } from './browsers.ts';

// Vite rewrites syntax, but not calls. These tests look up what the bundle uses in MDN's compatibility tables.
const { api, css, javascript } = createRequire(import.meta.url)('@mdn/browser-compat-data');

const bundle = (extension) =>
  readdirSync(packageFile('dist/web/assets'))
    .filter((name) => name.endsWith(extension))
    .map((name) => readFileSync(packageFile(`dist/web/assets/${name}`), 'utf8'))
    .join('\n');

const isSupported = ({ __compat: { support } }) =>
  Object.entries(OLDEST_BROWSERS).every(([name, oldest]) =>
    [support[name === 'ios' ? 'safari_ios' : name]]
      .flat()
      .some(
        ({ version_added: added, flags, prefix, alternative_name }) =>
          added && !flags && !prefix && !alternative_name && Number(added.replace('≤', '')) <= Number(oldest),
      ),
  );

const matches = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), ([, name]) => name))];

function tooNewInScript(code) {
  const owners = { ...api, ...javascript.builtins };
  const memberOf = (owner, name) => owners[owner]?.[`${name}_static`] ?? owners[owner]?.[name];
  const isTooNew = (feature) => feature?.__compat && !isSupported(feature);
  // The type of a method's object is not known, so its name counts only if no class has had it for long enough.
  const isNewMethod = (name) => {
    const features = Object.values(owners).flatMap((owner) =>
      [name, `${name}_static`].flatMap((key) => (Object.hasOwn(owner, key) ? owner[key] : [])),
    );
    return features.some(({ __compat }) => __compat?.status.experimental === false) && features.every(isTooNew);
  };
  const ownNames = new Set(matches(code, /(?<![.\w$])([\w$]+)(?:\([^()]*\)\{|[:=](?!=))/g));
  return [
    ...matches(code, /\bnew ([A-Z]\w{2,})/g).filter((name) => isTooNew(owners[name])),
    ...matches(code, /\b([A-Z]\w{2,}\.\w+)/g).filter((path) => isTooNew(memberOf(...path.split('.')))),
    ...matches(code, /\.(\w+)\(/g).filter((name) => !ownNames.has(name) && isNewMethod(name)),
  ].sort();
}

function tooNewInStyles(styles) {
  const tooNew = (features, pattern) =>
    matches(styles, pattern).filter(
      (name) => features[name] && !isSupported(features[name]) && !styles.includes(`-webkit-${name}:`),
    );
  return [
    ...tooNew(css.properties, /[{;]([a-z-]+):/g),
    ...tooNew(css.selectors, /:([a-z-]+)[({]/g),
    ...tooNew(css['at-rules'], /@([a-z-]+)/g),
    ...tooNew({ ...css.types, ...css.types.color }, /[:, (]([a-z-]+)\(/g),
  ].sort();
}

test('the search finds what is too new, and nothing else', () => {
  expect(
    tooNewInScript(
      'AbortSignal.any([]);AbortSignal.timeout(1);a.isSubsetOf(b);a.at(1);URL.createObjectURL(a);new Highlight',
    ),
  ).toEqual(['AbortSignal.any', 'Highlight', 'isSubsetOf']);
  expect(tooNewInStyles('a:state(b){field-sizing:content;color:light-dark(red,blue);gap:1px}')).toEqual([
    'field-sizing',
    'light-dark',
    'state',
  ]);
});

test('the scripts call nothing that a supported browser lacks', () => {
  // The fake timers, CodeMirror and Preact each check for these before they use them. linePos is yaml's own.
  expect(tooNewInScript(bundle('.js'))).toEqual([
    'Temporal.Instant',
    'Temporal.Now',
    'getComposedRanges',
    'linePos',
    'moveBefore',
  ]);
});

test('the styles need nothing that a supported browser lacks', () => {
  expect(tooNewInStyles(bundle('.css'))).toEqual([]);
});
