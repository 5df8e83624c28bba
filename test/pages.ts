import { readdirSync, readFileSync } from 'node:fs';
import { cases } from '../cases/index.ts';
import { packageFile } from '../shared/system/package-file.ts';

export const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  'shared/library/README.md',
  ...readdirSync(packageFile('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
  ...cases.map(({ id }) => `cases/${id}/README.md`),
];
export const read = (page) => readFileSync(packageFile(page), 'utf8');
