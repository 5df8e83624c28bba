import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Option } from 'commander';
import { InputError, quote } from '../../shared/params/input-error.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { briefingPage, PAGE_PARTS, type PageContent } from '../tools/briefing/briefing.ts';

/** The path is checked before the work, which may be long. Requiring an extension keeps a typo from overwriting the input. */
export function outputOption(name: string, endings: string[], description: string): Option {
  return new Option(`--${name} <file>`, description).argParser((path) => {
    if (!endings.some((ending) => path.toLowerCase().endsWith(ending)))
      throw new InputError(name, `accepts a name that ends in ${endings[0]}, not ${quote(path)}.`);
    writing(name, path, () => accessSync(dirname(path), constants.W_OK));
    return path;
  });
}

export const htmlOption = () =>
  outputOption('html', ['.html', '.htm'], 'Also write the report to this file, as one HTML page that works offline.');

export function writeOutput(name: string, path: string, text: string): void {
  writing(name, path, () => writeFileSync(path, text));
}

export function writePage(path: string, content: PageContent): void {
  const parts = PAGE_PARTS.map((name) => readFileSync(packageFile(`dist/web/assets/${name}`), 'utf8'));
  writeOutput('html', path, briefingPage(content, parts));
}

function writing(name: string, path: string, attempt: () => void): void {
  try {
    attempt();
  } catch (error) {
    throw new InputError(name, `cannot write ${quote(path)}: ${(error as Error).message}.`);
  }
}
